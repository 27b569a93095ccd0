#pragma once

#include "kscope/bench/reference.hpp"
#include "kscope/model/case_result.hpp"

namespace kscope {

/// How outputs compared with their reference.
struct CheckOutcome {
  bool sampled = false;
  std::optional<double> error;  ///< The largest |result - answer| / |answer| of any output, in the 2-norm.
  std::optional<std::string> fault;  ///< What was wrong, if anything.
  std::optional<std::string>
      coarse;  ///< How far right kernels of ten bits or fewer ended up from the answer.

  void merge(const CheckOutcome& other);

  /// Adds the measures `check` and `error` and, for a fault, makes the result `incorrect`.
  void apply_to(CaseResult& result) const;
};

/// The error that rounding explains.
[[nodiscard]] double default_tolerance(DType dtype);

/// Compares all elements of a host tensor or, if `sampled`, about 2,000 with the ends and any NaN among
/// them. Besides the norm, no single element may be off by four tolerances of its own and the typical size.
[[nodiscard]] CheckOutcome compare_elements(const Tensor& output, const Expected& expected, double tolerance,
                                            bool sampled);

/// Checks each step against its own inputs, and the outputs of a small plan against the plan's `inputs`,
/// which are on the host. In a large plan the elements are sampled. Buffers that share memory must be checked
/// as they are made: `run` is then called for each step in turn, and must wait for it.
[[nodiscard]] CheckOutcome verify(const Plan& plan, std::span<const Tensor> inputs, const Buffers& buffers);
[[nodiscard]] CheckOutcome verify(const Plan& plan, std::span<const Tensor> inputs, const Buffers& buffers,
                                  const std::function<void(const Step&)>& run);

}  // namespace kscope
