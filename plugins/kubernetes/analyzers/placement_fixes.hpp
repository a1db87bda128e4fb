// The exact fixes for a pod that the scheduler refuses.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

/// Corrects a typo in the nodeSelector, so that it matches one of `candidates`. Adds the nodes'
/// actual label values to the evidence, with or without a fix.
void offer_selector_fix(finding& found, const json::value& pod, const objects& candidates,
                        object_cache& cache);

void offer_uncordon(finding& found, const json::value& pod, const json::value& node);

void offer_toleration(finding& found, const json::value& pod, const json::value& node,
                      object_cache& cache);

} // namespace belay::kubernetes
