// The outbox that servers share in PostgreSQL.
#pragma once

#include "store/outbox.hpp"
#include "store/postgres/context.hpp"

namespace belay::store::postgres {

class postgres_outbox final : public outbox {
public:
    explicit postgres_outbox(context& shared) : shared_(shared) {}

    task<result<void>> add(std::string id) override;
    task<result<std::vector<std::string>>> list() override;
    task<result<std::optional<int>>> claim(std::string id) override;
    task<result<void>> release(std::string id) override;
    task<result<void>> remove(std::string id) override;

private:
    context& shared_;
    std::map<std::string, std::string> leases_by_id_;
};

} // namespace belay::store::postgres
