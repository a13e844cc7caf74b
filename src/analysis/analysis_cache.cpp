#include "analysis/analysis_cache.hpp"

namespace gpucore {

const ThreadIndex& AnalysisCache::get_thread_index() const {
  return thread_index_ ? *thread_index_ : thread_index_.emplace(build_thread_index(get_dump()));
}

const ThreadGroups& AnalysisCache::get_thread_groups() const {
  return thread_groups_ ? *thread_groups_ : thread_groups_.emplace(group_threads(get_code_map(), get_thread_index()));
}

const std::vector<FaultSite>& AnalysisCache::get_fault_sites() const {
  return fault_sites_ ? *fault_sites_ : fault_sites_.emplace(find_fault_sites(get_code_map(), get_thread_index()));
}

}  // namespace gpucore
