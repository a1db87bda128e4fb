// libpq, loaded on first use: it brings Kerberos, LDAP and GnuTLS, which would slow every start.
#pragma once

#include "support/fs/shared_library.hpp"
#include "support/result.hpp"

#include <libpq-fe.h>

namespace belay::store::postgres {

struct libpq_functions : support::shared_library {
    libpq_functions() : shared_library({"libpq.so.5"}) {}

    BELAY_IMPORT_AS(clear, PQclear);
    BELAY_IMPORT_AS(connectdbParams, PQconnectdbParams);
    BELAY_IMPORT_AS(conninfoFree, PQconninfoFree);
    BELAY_IMPORT_AS(conninfoParse, PQconninfoParse);
    BELAY_IMPORT_AS(consumeInput, PQconsumeInput);
    BELAY_IMPORT_AS(errorMessage, PQerrorMessage);
    BELAY_IMPORT_AS(exec, PQexec);
    BELAY_IMPORT_AS(execParams, PQexecParams);
    BELAY_IMPORT_AS(finish, PQfinish);
    BELAY_IMPORT_AS(freemem, PQfreemem);
    BELAY_IMPORT_AS(getvalue, PQgetvalue);
    BELAY_IMPORT_AS(nfields, PQnfields);
    BELAY_IMPORT_AS(notifies, PQnotifies);
    BELAY_IMPORT_AS(ntuples, PQntuples);
    BELAY_IMPORT_AS(parameterStatus, PQparameterStatus);
    BELAY_IMPORT_AS(resultStatus, PQresultStatus);
    BELAY_IMPORT_AS(setNoticeProcessor, PQsetNoticeProcessor);
    BELAY_IMPORT_AS(socket, PQsocket);
    BELAY_IMPORT_AS(status, PQstatus);
};

/// Only after `load_libpq` has succeeded.
inline const libpq_functions& libpq() {
    static const libpq_functions loaded;
    return loaded;
}

inline result<void> load_libpq() {
    if (!libpq().is_loaded())
        return fail("a PostgreSQL store needs libpq.so.5; install Debian's libpq5");
    return {};
}

} // namespace belay::store::postgres
