// TLS certificates, made when a test runs so that none is stored and none expires.
#pragma once

#include <string>

namespace belay::test {

/// PEM text.
struct identity {
    std::string certificate;
    std::string key;
};

class certificate_authority {
public:
    certificate_authority();

    const std::string& certificate() const { return own_.certificate; }

    /// For a server or a client. `names` are its alternative names, as OpenSSL writes them.
    /// With negative `days` it has expired.
    identity issue(const std::string& names = "DNS:localhost,IP:127.0.0.1", int days = 1) const;

private:
    identity own_;
};

} // namespace belay::test
