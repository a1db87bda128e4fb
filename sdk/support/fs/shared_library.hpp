// Loads a system library on first use, so that runs which do not need it start sooner.
#pragma once

#include <dlfcn.h>

#include <initializer_list>

namespace belay::support {

/// The base of a struct that lists the library's functions with BELAY_IMPORT. It is never unloaded.
class shared_library {
public:
    /// Loads the first of these files that the dynamic linker finds.
    explicit shared_library(std::initializer_list<const char*> files) {
        for (const char* file : files)
            if (!handle_)
                handle_ = ::dlopen(file, RTLD_NOW | RTLD_LOCAL);
    }

    /// False if the library or one of the functions is missing. Then none may be called.
    bool is_loaded() const { return handle_ && !lacks_function_; }

protected:
    template <class Pointer>
    Pointer find_function(const char* symbol) {
        void* const found = handle_ ? ::dlsym(handle_, symbol) : nullptr;
        lacks_function_ = lacks_function_ || !found;
        return reinterpret_cast<Pointer>(found);
    }

private:
    void* handle_ = nullptr;
    bool lacks_function_ = false;
};

} // namespace belay::support

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BELAY_IMPORT_AS(member, symbol)                                                            \
    decltype(&::symbol) member = find_function<decltype(&::symbol)>(#symbol)
#define BELAY_IMPORT(symbol) BELAY_IMPORT_AS(symbol, symbol)
// NOLINTEND(bugprone-macro-parentheses)
