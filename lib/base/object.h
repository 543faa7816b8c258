/* Defines types whose instances only the library can make.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

/* G_DEFINE_TYPE for objects that mean nothing without their constructor's arguments. The public
 * type is abstract, so that bindings refuse to make a bare one; create_instance() makes a hidden
 * subtype.
 */
#define GST_GPU_DEFINE_TYPE(Name, name, PARENT) \
  G_DEFINE_ABSTRACT_TYPE (Name, name, PARENT) \
  static gpointer create_instance (void) \
  { \
    static gsize type; \
    if (g_once_init_enter (&type)) \
      g_once_init_leave (&type, \
          g_type_register_static_simple (name##_get_type (), #Name "Impl", sizeof (Name##Class), \
              NULL, sizeof (Name), NULL, 0)); \
    return g_object_new (type, NULL); \
  }
