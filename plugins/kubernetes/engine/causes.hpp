// The table of causes. The tools' schemas are built from it, and a test checks the docs against it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace belay::kubernetes {

/// Among findings of equal harm, an earlier cause ranks first.
enum class cause : std::uint8_t {
    node_not_ready,
    node_pressure,
    dependency_failing,
    quota_exceeded,
    creation_refused,
    not_scheduled,
    insufficient_resources,
    placement_mismatch,
    volume_unbound,
    volume_mount_failed,
    image_pull_failed,
    missing_config,
    start_blocked,
    bad_command,
    oom_killed,
    liveness_probe_failing,
    app_crash,
    readiness_probe_failing,
    evicted,
    stuck_terminating,
    selector_mismatch,
    port_mismatch,
    load_balancer_pending,
    bad_address,
    traffic_blocked,
    scaled_to_zero,
    rollout_stalled,
    job_failed,
    job_stalled,
    suspended,
    autoscaler_failing,
    disruption_blocked,
    condition_failing,
    healthy,
};

class cause_set {
public:
    constexpr cause_set() = default;
    constexpr cause_set(std::initializer_list<cause> causes) {
        for (const cause one : causes)
            bits_ |= std::uint64_t{1} << static_cast<unsigned>(one);
    }

    constexpr bool contains(cause one) const { return (bits_ & cause_set{one}.bits_) != 0; }
    constexpr cause_set operator|(cause_set other) const { return of(bits_ | other.bits_); }
    constexpr cause_set operator&(cause_set other) const { return of(bits_ & other.bits_); }
    constexpr cause_set operator-(cause_set other) const { return of(bits_ & ~other.bits_); }

private:
    static constexpr cause_set of(std::uint64_t bits) {
        cause_set causes;
        causes.bits_ = bits;
        return causes;
    }

    std::uint64_t bits_ = 0;
};

struct subcause_row {
    std::string_view name;
    std::string_view meaning;
    std::string_view advice{}; ///< Empty if the cause's own applies.
};

struct cause_row {
    cause id;
    std::string_view name;
    std::string_view meaning;
    std::string_view advice; ///< The first step, where code has no exact fix.
    std::vector<subcause_row> subcauses{};
};

std::span<const cause_row> cause_table();
const cause_row& row_of(cause which);

/// Null for an empty name, and for one that an operator's log signature brought.
const subcause_row* row_of(cause which, std::string_view subcause);

inline std::string_view cause_name(cause which) {
    return row_of(which).name;
}

std::optional<cause> parse_cause(std::string_view name);
std::vector<std::string_view> cause_names();

} // namespace belay::kubernetes
