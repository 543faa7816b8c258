library_sources += files('auction.c', 'frames.c', 'motion.c', 'neighbours.c', 'tracker.c')
