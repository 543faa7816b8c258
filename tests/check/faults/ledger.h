/* Every object that the library holds of a driver, as seen from between the two.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

typedef enum
{
  LEDGER_DEVICE_MEMORY,
  LEDGER_PAGE_LOCKED_MEMORY,
  LEDGER_STREAM,
  LEDGER_EVENT,
  LEDGER_PROGRAM,
  LEDGER_KERNEL,
  LEDGER_N_KINDS,
} LedgerKind;

typedef struct
{
  gint64 objects[LEDGER_N_KINDS];
  gint64 bytes[LEDGER_N_KINDS];
} LedgerBalance;

/* Any thread may call these. A NULL handle, from a call that failed, is ignored. */
void ledger_add (LedgerKind kind, gpointer handle, gsize size);
/* Fails the test if the handle is not held. */
void ledger_remove (gpointer handle);
void ledger_for_each (LedgerKind kind, void (*function) (gpointer handle));

LedgerBalance ledger_get_balance (void);
/* Fails the test unless the same is held now. */
void ledger_assert_balance (const LedgerBalance *expected);
