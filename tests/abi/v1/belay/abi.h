/* The C ABI between Belay and its plugins. C11 and C++20.
 *
 * A plugin is a shared library that exports one symbol, belay_plugin_entry. The host exports none.
 * No exception or longjmp may leave a function of this ABI. Function tables never change once
 * released: the ABI grows by new tables, and by new fields in the JSON, which plugins must ignore
 * until they know them. docs/abi.md lists the JSON of each call and answer. */
#ifndef BELAY_ABI_H
#define BELAY_ABI_H

#include <belay/abi/call.h>
#include <belay/abi/host.h>
#include <belay/abi/log.h>
#include <belay/abi/plugin.h>
#include <belay/abi/progress.h>
#include <belay/abi/stream.h>

#endif
