// Keeps the C functions of twite apart from those of another runtime in the process. Unlike the C++
// symbols, they must have the same names.
#pragma once

#include "twite/plugin.h"

namespace twite {

// For a function of twite that was handed another runtime's object, which happens when that runtime
// was loaded after a global twite and its calls to itself were bound here. `callback` is a function
// of the object. Binds that runtime to itself, and gives its function `name`. Null if `callback` is
// from no other runtime.
void* hand_back(const void* callback, const char* name);

}  // namespace twite
