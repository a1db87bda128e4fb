// libpq, loaded on first use: it brings Kerberos, LDAP and GnuTLS, which would slow every start.
#pragma once

#include "support/result.hpp"

#include <dlfcn.h>
#include <libpq-fe.h>

namespace belay::store::postgres {

struct libpq_functions {
    void* library = ::dlopen("libpq.so.5", RTLD_NOW | RTLD_LOCAL);

#define BELAY_IMPORT(name)                                                                         \
    decltype(&::PQ##name) name = /* NOLINT(bugprone-macro-parentheses) */                          \
        library ? reinterpret_cast<decltype(&::PQ##name)>(::dlsym(library, "PQ" #name)) : nullptr
    BELAY_IMPORT(clear);
    BELAY_IMPORT(connectdbParams);
    BELAY_IMPORT(conninfoFree);
    BELAY_IMPORT(conninfoParse);
    BELAY_IMPORT(consumeInput);
    BELAY_IMPORT(errorMessage);
    BELAY_IMPORT(exec);
    BELAY_IMPORT(execParams);
    BELAY_IMPORT(finish);
    BELAY_IMPORT(freemem);
    BELAY_IMPORT(getvalue);
    BELAY_IMPORT(nfields);
    BELAY_IMPORT(notifies);
    BELAY_IMPORT(ntuples);
    BELAY_IMPORT(parameterStatus);
    BELAY_IMPORT(resultStatus);
    BELAY_IMPORT(setNoticeProcessor);
    BELAY_IMPORT(socket);
    BELAY_IMPORT(status);
#undef BELAY_IMPORT
};

/// Only after `load_libpq` has succeeded.
inline const libpq_functions& libpq() {
    static const libpq_functions loaded;
    return loaded;
}

inline result<void> load_libpq() {
    if (!libpq().library)
        return fail("a PostgreSQL store needs libpq.so.5; install Debian's libpq5");
    return {};
}

} // namespace belay::store::postgres
