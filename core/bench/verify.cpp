#include "kscope/bench/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "kscope/lowering/buffer_reuse.hpp"

namespace kscope {
namespace {

constexpr std::int64_t sampled_elements = 2048;

/// An answer counts as at least this share of its terms.
constexpr double cancellation_floor = 0.02;

std::vector<std::int64_t> indices_to_sample(const Tensor& output, std::int64_t run_length) {
  constexpr std::int64_t each_end = 32;
  std::set<std::int64_t> picked;
  for (std::int64_t i = 0; i < each_end; ++i) picked.insert({i, output.size() - 1 - i});
  with_element_type(output.dtype(), [&]<class T>(T /*zero*/) {
    const T* elements = output.data<T>();
    for (std::int64_t i = 0; i < output.size() && std::ssize(picked) < 4 * each_end; ++i) {
      if (std::isnan(static_cast<double>(elements[i]))) picked.insert(i);
    }
  });
  std::mt19937_64 random(1);
  std::uniform_int_distribution<std::int64_t> any(0, output.size() - run_length);
  while (std::ssize(picked) < sampled_elements) {
    for (std::int64_t i = any(random), end = i + run_length; i < end; ++i) picked.insert(i);
  }
  return {picked.begin(), picked.end()};
}

/// Gathers the differences of one tensor from its reference.
class ErrorTally {
 public:
  void add(std::int64_t index, double found, double wanted, double terms) {
    const bool same = found == wanted || (std::isnan(found) && std::isnan(wanted));
    const double size = std::max(std::abs(wanted), std::isfinite(terms) ? cancellation_floor * terms : 0);
    if (!same || std::isfinite(wanted)) elements_.push_back({index, found, wanted, size});
  }

  [[nodiscard]] CheckOutcome verdict(double tolerance) const {
    double differences = 0;
    double squares = 0;
    for (const Element& one : elements_) {
      if (!std::isfinite(one.found - one.wanted)) return {.fault = describe(one)};
      differences += (one.found - one.wanted) * (one.found - one.wanted);
      squares += one.size * one.size;
    }
    if (differences == 0) return {.error = 0};
    const double typical = std::sqrt(squares / static_cast<double>(elements_.size()));
    const auto excess = [&](const Element& one) {
      return one.found == one.wanted ? 0 : std::abs(one.found - one.wanted) / (one.size + typical);
    };
    const Element& worst = *std::ranges::max_element(elements_, {}, excess);
    if (squares == 0) return {.fault = describe(worst)};
    CheckOutcome verdict{.error = std::sqrt(differences / squares)};
    if (*verdict.error > tolerance || excess(worst) > 4 * tolerance) {
      verdict.fault = fmt::format("{}; relative error {:.2g}, tolerance {:.2g}", describe(worst),
                                  *verdict.error, tolerance);
    }
    return verdict;
  }

 private:
  struct Element {
    std::int64_t index;
    double found;
    double wanted;
    double size;
  };

  static std::string describe(const Element& one) {
    if (std::isnan(one.found))
      return fmt::format("element {} is NaN or was never written, and should be {:.7g}", one.index,
                         one.wanted);
    return fmt::format("element {} is {:.7g}, and should be {:.7g}", one.index, one.found, one.wanted);
  }

  std::vector<Element> elements_;
};

/// Samples come in runs of that length, unless it is 0.
CheckOutcome compare_answers(const Tensor& output, const Answers& answers, double tolerance,
                             std::int64_t run_length) {
  ErrorTally tally;
  const auto add = [&](std::int64_t index) {
    // The best that the dtype can hold is right, also where that is 0 or infinity.
    const Answer answer = answers(index);
    const double wanted = with_element_type(output.dtype(), [&]<class T>(T /*zero*/) {
      return static_cast<double>(static_cast<T>(answer.value));
    });
    // Below 2^-14 the steps of f16 no longer shrink with the value.
    const double least = output.dtype() == DType::f16 ? 0x1p-14 / cancellation_floor : 0;
    tally.add(index, output.at(index), wanted, std::max(answer.terms, least));
  };
  const bool sampled = run_length > 0 && output.size() > 2 * sampled_elements;
  if (sampled) {
    std::ranges::for_each(indices_to_sample(output, run_length), add);
  } else {
    for (std::int64_t i = 0; i < output.size(); ++i) add(i);
  }
  CheckOutcome verdict = tally.verdict(tolerance);
  verdict.sampled = sampled;
  return verdict;
}

/// The coarsest type that the step rounds to.
double step_tolerance(const Plan& plan, const Step& step, const View& output) {
  double tolerance = default_tolerance(plan.elements[output.buffer].dtype);
  const auto allow = [&](DType dtype) { tolerance = std::max(tolerance, default_tolerance(dtype)); };
  if (const auto* product = std::get_if<MatmulStep>(&step.work); product != nullptr && product->tf32)
    allow(DType::f16);
  if (const auto* program = std::get_if<ProgramStep>(&step.work)) {
    for (const ProgramStep::Term& term : program->terms) {
      const auto* apply = std::get_if<ProgramStep::Apply>(&term);
      if (apply != nullptr && apply->op >= MapOp::round_f16)
        allow(apply->op == MapOp::round_f16    ? DType::f16
              : apply->op == MapOp::round_bf16 ? DType::bf16
                                               : DType::f32);
    }
  }
  return tolerance;
}

CheckOutcome verify_steps(const Plan& plan, std::span<const Tensor> inputs, const Buffers& buffers,
                          bool sampled, const std::function<void(const Step&)>& run) {
  const Tensor absent({0});
  Buffers host;
  for (const BufferId id : plan.buffers.ids())
    host.add(to_index(id) < inputs.size()  ? inputs[to_index(id)]
             : plan.constants.contains(id) ? constant_tensor(plan, id)
                                           : absent);
  std::map<BufferId, const Step*> last_reader;
  for (const Step& step : plan.steps) {
    for (const View& input : step.inputs()) last_reader[input.buffer] = &step;
  }
  std::set<BufferId> written;
  CheckOutcome all;
  for (const Step& step : plan.steps) {
    const std::vector<View> outputs = step.outputs();
    for (const View& output : outputs) {
      if (run && written.insert(output.buffer).second) buffers[output.buffer].poison();
    }
    if (run) run(step);
    const bool by_rows =
        !std::holds_alternative<ProgramStep>(step.work) && !std::holds_alternative<MatmulStep>(step.work);
    for (std::size_t i = 0; i < outputs.size() && !all.fault; ++i) {
      const Tensor& whole = host[outputs[i].buffer] = buffers[outputs[i].buffer].cpu();
      const bool as_stored = outputs[i].size() == whole.size() && outputs[i].contiguous();
      all.merge(compare_answers(as_stored ? whole : gather(outputs[i], host), answers_of(step, i, host),
                                step_tolerance(plan, step, outputs[i]),
                                !sampled  ? 0
                                : by_rows ? 8
                                          : 1));
      if (all.fault) all.fault = plan.graph.label(step.node) + ": " + *all.fault;
    }
    for (const View& input : step.inputs()) {
      if (last_reader[input.buffer] == &step) host[input.buffer] = absent;
    }
  }
  return all;
}

CheckOutcome verify_outputs(const Plan& plan, std::span<const Tensor> inputs, const Buffers& buffers) {
  const Buffers reference = reference_buffers(plan, inputs);
  double tolerance = 0;
  std::map<BufferId, Answers> makers;
  for (const Step& step : plan.steps) {
    for (std::size_t i = 0; const View& output : step.outputs()) {
      if (plan.elements[output.buffer].real())
        tolerance = std::max(tolerance, step_tolerance(plan, step, output));
      if (output.size() == reference[output.buffer].size() && output.contiguous())
        makers[output.buffer] = answers_of(step, i, reference);
      ++i;
    }
  }
  CheckOutcome all;
  for (std::size_t i = 0; i < plan.outputs.size() && !all.fault; ++i) {
    const View& output = plan.outputs[i];
    if (!plan.elements[output.buffer].real()) continue;  // Rounding may turn a comparison either way.
    const Tensor& values = reference[output.buffer];
    const Tensor terms(values.shape(), DType::f64);
    const auto maker = makers.find(output.buffer);
    for (std::int64_t at = 0; at < terms.size(); ++at)
      terms.set(at, maker == makers.end() ? 0 : maker->second(at).terms);
    const auto answers = [&](std::int64_t index) {
      const std::int64_t at = output.locate(index);
      return Answer{values.at(at), terms.at(at)};
    };
    all.merge(compare_answers(gather(output, buffers), answers, tolerance, 0));
    if (all.fault) {
      all.fault =
          fmt::format("output {}: {}; each node is right by itself, so {} is too coarse for this graph", i,
                      *all.fault, to_string(plan.dtype));
    }
  }
  if (tolerance >= default_tolerance(DType::f16)) all.coarse = std::exchange(all.fault, std::nullopt);
  return all;
}

}  // namespace

void CheckOutcome::merge(const CheckOutcome& other) {
  sampled = sampled || other.sampled;
  error = std::max(error, other.error);
  if (!fault) fault = other.fault;
  if (!coarse) coarse = other.coarse;
}

void CheckOutcome::apply_to(CaseResult& result) const {
  result.measures.push_back({measure::check, sampled ? "sampled" : "full"});
  if (error) result.measures.push_back({"error", *error});
  if (coarse) result.measures.push_back({"too coarse", *coarse});
  if (!fault) return;
  result.status = Status::incorrect;
  result.measures.push_back({measure::reason, *fault});
}

double default_tolerance(DType dtype) {
  switch (dtype) {
    case DType::f16:
      return 1e-2;
    case DType::bf16:
      return 5e-2;
    case DType::f64:
      return 1e-10;
    case DType::f32:
      break;
  }
  return 1e-4;
}

CheckOutcome compare_elements(const Tensor& output, const Expected& expected, double tolerance,
                              bool sampled) {
  return compare_answers(
      output, [&](std::int64_t index) { return Answer{expected(index)}; }, tolerance, sampled ? 1 : 0);
}

CheckOutcome verify(const Plan& plan, std::span<const Tensor> inputs, const Buffers& buffers) {
  return verify(plan, inputs, buffers, {});
}

CheckOutcome verify(const Plan& plan, std::span<const Tensor> inputs, const Buffers& buffers,
                    const std::function<void(const Step&)>& run) {
  constexpr double affordable = 2e7;  // About half a second.
  double effort = 0;
  for (const Step& step : plan.steps) {
    const Cost cost = cost_of({step.work, step.output}, DType::f32);
    effort += cost.flops + cost.bytes;
  }
  CheckOutcome all = verify_steps(plan, inputs, buffers, effort > affordable, run);
  if (effort <= affordable && !all.fault) all.merge(verify_outputs(plan, inputs, buffers));
  return all;
}

}  // namespace kscope
