/* Every object that the library holds of a driver, as seen from between the two.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ledger.h"

#include "support/runner.h"

typedef struct
{
  LedgerKind kind;
  gsize size;
} Entry;

static GMutex lock;
static GHashTable *entries;
static LedgerBalance balance;

void
ledger_add (LedgerKind kind, gpointer handle, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Entry entry = { kind, size };

  if (!handle)
    return;
  if (!entries)
    entries = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_hash_table_insert (entries, handle, g_memdup2 (&entry, sizeof entry));
  balance.objects[kind]++;
  balance.bytes[kind] += (gint64) size;
}

void
ledger_remove (gpointer handle)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const Entry *entry = entries ? g_hash_table_lookup (entries, handle) : NULL;

  test_assert (entry, "the driver's object %p was released, and is not held", handle);
  balance.objects[entry->kind]--;
  balance.bytes[entry->kind] -= (gint64) entry->size;
  g_hash_table_remove (entries, handle);
}

void
ledger_for_each (LedgerKind kind, void (*function) (gpointer handle))
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GHashTableIter iter;
  gpointer handle, entry;

  g_hash_table_iter_init (&iter, entries);
  while (g_hash_table_iter_next (&iter, &handle, &entry)) {
    if (((Entry *) entry)->kind == kind)
      function (handle);
  }
}

LedgerBalance
ledger_get_balance (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return balance;
}

void
ledger_assert_balance (const LedgerBalance *expected)
{
  static const char *const names[LEDGER_N_KINDS] = { "blocks of device memory",
    "blocks of page-locked memory", "streams", "events", "programs", "kernels" };
  LedgerBalance actual = ledger_get_balance ();

  for (int kind = 0; kind < LEDGER_N_KINDS; kind++)
    test_assert (actual.objects[kind] == expected->objects[kind], "%d %s leaked",
        (int) (actual.objects[kind] - expected->objects[kind]), names[kind]);
}
