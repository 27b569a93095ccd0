#include "kscope/bench/reference.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "kscope/base/fail.hpp"
#include "kscope/lowering/buffer_reuse.hpp"

namespace kscope {
namespace {

double view_element(const View& view, const Buffers& buffers, std::int64_t index) {
  return buffers[view.buffer].at(view.locate(index));
}

class AnswerSum {
 public:
  void add(double term) {
    sum_ += term;
    squares_ += term * term;
  }
  [[nodiscard]] Answer times(double scale) const { return {sum_ * scale, std::sqrt(squares_) * scale}; }

 private:
  double sum_ = 0;
  double squares_ = 0;
};

Answer applied_to(MapOp op, const std::array<Answer, 3>& operands) {
  const auto& [a, b, c] = operands;
  const double value = reference_map(op, {a.value, b.value, c.value});
  if (op == MapOp::add || op == MapOp::sub) return {value, a.terms + b.terms};
  if (op == MapOp::mul) return {value, a.terms * b.terms};
  if (op == MapOp::div) return {value, a.terms / std::abs(b.value)};
  if (op == MapOp::where) return {value, a.value != 0 ? b.terms : c.terms};
  return {value, op == MapOp::neg ? a.terms : std::abs(value)};
}

Answers program_answers(const ProgramStep& program, std::size_t output, const Buffers& buffers) {
  return [program, output, &buffers, found = std::vector<Answer>()](std::int64_t index) mutable {
    found.clear();
    for (const ProgramStep::Term& term : program.terms) {
      if (const auto* apply = std::get_if<ProgramStep::Apply>(&term)) {
        std::array<Answer, 3> operands;
        for (std::size_t i = 0; const TermId operand : apply->operands)
          operands.at(i++) = found[to_index(operand)];
        found.push_back(applied_to(apply->op, operands));
        continue;
      }
      const auto* view = std::get_if<View>(&term);
      const double value = view != nullptr ? view_element(*view, buffers, index) : std::get<double>(term);
      found.push_back({value, std::abs(value)});
    }
    return found[to_index(program.stores[output].term)];
  };
}

Answers step_answers(const MapStep& step, const Buffers& buffers) {
  return program_answers(step.program({}), 0, buffers);
}
Answers step_answers(const ProgramStep& step, const Buffers& buffers) {
  return program_answers(step, 0, buffers);
}

Answers step_answers(const MatmulStep& step, const Buffers& buffers) {
  return [&](std::int64_t index) {
    const std::int64_t m = step.a.shape[1];
    const std::int64_t k = step.a.shape[2];
    const std::int64_t n = step.b.shape[2];
    const std::int64_t row = step.a.locate(index / n * k);
    const std::int64_t column = step.b.locate(index / (m * n) * k * n + index % n);
    const Tensor& a = buffers[step.a.buffer];
    const Tensor& b = buffers[step.b.buffer];
    AnswerSum sum;
    if (step.bias) sum.add(view_element(*step.bias, buffers, index % n));
    for (std::int64_t i = 0; i < k; ++i)
      sum.add(a.at(row + i * step.a.strides[2]) * b.at(column + i * step.b.strides[1]));
    const Answer product = sum.times(1);
    return Answer{reference_map(step.activation, {product.value}), product.terms};
  };
}

Answers step_answers(const SparseStep& step, const Buffers& buffers) {
  return [&](std::int64_t index) {
    const std::int64_t n = step.b.shape[1];
    const auto row = static_cast<std::size_t>(index / n);
    AnswerSum sum;
    for (std::int32_t i = step.a->row_starts[row]; i < step.a->row_starts[row + 1]; ++i) {
      const std::int64_t column = step.a->column_of[static_cast<std::size_t>(i)];
      sum.add(step.a->values.at(i) * view_element(step.b, buffers, column * n + index % n));
    }
    return sum.times(1);
  };
}

Answers step_answers(const ReduceStep& step, const Buffers& buffers) {
  return [&](std::int64_t index) {
    const std::int64_t count = step.input.shape[1];
    const std::int64_t inner = step.input.shape[2];
    const std::int64_t first = step.input.offset + index / inner * count * inner + index % inner;
    const Tensor& input = buffers[step.input.buffer];
    AnswerSum sum;
    double highest = input.at(first);
    for (std::int64_t i = 0; i < count; ++i) {
      const double value = input.at(first + i * inner);
      sum.add(value);
      if (value > highest || std::isnan(value)) highest = value;
    }
    return step.maximum ? Answer{highest} : sum.times(step.scale);
  };
}

Answers step_answers(const GatherStep& step, const Buffers& buffers) {
  return [&](std::int64_t index) {
    const std::int64_t columns = step.table.shape[1];
    const double row = view_element(step.indices, buffers, index / columns);
    if (!(row >= 0 && row < static_cast<double>(step.table.shape[0])))
      fail("a table of {} rows has no row {}; give indices that fit with --inputs", step.table.shape[0], row);
    return Answer{
        view_element(step.table, buffers, static_cast<std::int64_t>(row) * columns + index % columns)};
  };
}

template <class RowStep>
Answers step_answers(const RowStep& step, const Buffers& buffers) {
  return row_answers(step, buffers);
}

}  // namespace

double reference_map(MapOp op, const std::array<double, 3>& operands) {
  using std::numbers::pi;
  const auto [a, b, c] = operands;
  switch (op) {
    case MapOp::neg:
      return -a;
    case MapOp::exp:
      return std::exp(a);
    case MapOp::sigmoid:
      return 1 / (1 + std::exp(-a));
    case MapOp::tanh:
      return std::tanh(a);
    case MapOp::relu:
      return a < 0 ? 0 : a;
    case MapOp::silu:
      return a / (1 + std::exp(-a));
    case MapOp::gelu:
      return a / 2 * std::erfc(-a / std::numbers::sqrt2);
    case MapOp::gelu_tanh:
      return a / 2 * (1 + std::tanh(std::sqrt(2 / pi) * (a + 0.044715 * a * a * a)));
    case MapOp::add:
      return a + b;
    case MapOp::sub:
      return a - b;
    case MapOp::mul:
      return a * b;
    case MapOp::div:
      return a / b;
    case MapOp::pow:
      return std::pow(a, b);
    case MapOp::maximum:
      return a > b || std::isnan(a) ? a : b;
    case MapOp::minimum:
      return a < b || std::isnan(a) ? a : b;
    case MapOp::less:
      return a < b ? 1 : 0;
    case MapOp::less_equal:
      return a <= b ? 1 : 0;
    case MapOp::equal:
      return a == b ? 1 : 0;
    case MapOp::where:
      return a != 0 ? b : c;
    case MapOp::sqrt:
      return std::sqrt(a);
    case MapOp::rsqrt:
      return 1 / std::sqrt(a);
    case MapOp::log:
      return std::log(a);
    case MapOp::sin:
      return std::sin(a);
    case MapOp::cos:
      return std::cos(a);
    case MapOp::abs:
      return std::abs(a);
    case MapOp::erf:
      return std::erf(a);
    case MapOp::floor:
      return std::floor(a);
    case MapOp::round_f16:
      return static_cast<double>(Half(a));
    case MapOp::round_bf16:
      return static_cast<double>(BFloat16(a));
    case MapOp::round_f32:
      return static_cast<float>(a);
    case MapOp::copy:
      break;
  }
  return a;
}

Answers answers_of(const Step& step, std::size_t output, const Buffers& buffers) {
  if (output > 0) return program_answers(std::get<ProgramStep>(step.work), output, buffers);
  return std::visit([&](const auto& work) { return step_answers(work, buffers); }, step.work);
}

Expected reference_of(const Step& step, const Buffers& buffers) {
  return [answers = answers_of(step, 0, buffers)](std::int64_t index) { return answers(index).value; };
}

Buffers reference_buffers(const Plan& plan, std::span<const Tensor> inputs) {
  Buffers buffers;
  for (const BufferId id : plan.buffers.ids()) {
    const bool input = to_index(id) < inputs.size();
    const bool constant = plan.constants.contains(id);
    buffers.add(input      ? inputs[to_index(id)].converted(DType::f64)
                : constant ? constant_tensor(plan, id).converted(DType::f64)
                           : Tensor(plan.buffers[id], DType::f64));
  }
  for (const Step& step : plan.steps) {
    for (std::size_t number = 0; const View& output : step.outputs()) {
      const Answers answers = answers_of(step, number++, buffers);
      for (std::int64_t i = 0, count = output.size(); i < count; ++i)
        buffers[output.buffer].set(output.locate(i), answers(i).value);
    }
  }
  return buffers;
}

Tensor gather(const View& view, const Buffers& buffers) {
  const Tensor source = buffers[view.buffer].cpu();
  Tensor copy(view.shape, source.dtype());
  View flat = view;
  collapse({&flat});
  with_element_type(source.dtype(), [&]<class T>(T /*zero*/) {
    const std::int64_t columns = flat.shape.back();
    for (std::int64_t first = 0; first < copy.size(); first += columns) {
      const T* const from = source.data<T>() + flat.locate(first);
      T* const to = copy.data<T>() + first;
      for (std::int64_t i = 0; i < columns; ++i) to[i] = from[i * flat.strides.back()];
    }
  });
  return copy;
}

}  // namespace kscope
