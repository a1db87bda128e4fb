// OpenSSL client sessions, set up to verify their server.
#pragma once

#include "support/result.hpp"

#include <belay/http.hpp>

#include <openssl/types.h>

#include <map>
#include <memory>

namespace belay::net {

using tls_session = std::shared_ptr<SSL>;

/// Equal for options that give the same trust and the same identity.
std::string tls_fingerprint(const tls_options& options);

/// Makes each context on first use: loading the system's authorities takes tens of milliseconds.
class tls_contexts {
public:
    /// A session, not yet connected, that accepts only a certificate for `host`.
    result<tls_session> new_session(const tls_options& options, const std::string& host);

private:
    std::map<std::string, std::shared_ptr<SSL_CTX>> by_fingerprint_;
};

/// Why the server's certificate was not accepted, with the fix; empty if it was.
std::string certificate_problem(const SSL& session);

/// The text for OpenSSL's latest failure on this thread, which is then forgotten.
std::string take_tls_error();

} // namespace belay::net
