// The reference of the steps whose elements are worked out a row at a time.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kscope/bench/reference.hpp"

namespace kscope {
namespace {

using Numbers = std::vector<double>;
using AnswerRow = std::vector<Answer>;
constexpr double masked_out = -std::numeric_limits<double>::infinity();

/// Rows are counted over all dimensions but the last. A view of one row has it for all.
Numbers row_of(const View& view, const Buffers& buffers, std::int64_t row) {
  const std::int64_t first = view.locate(row * view.shape.back() % view.size());
  Numbers values(static_cast<std::size_t>(view.shape.back()));
  for (std::int64_t i = 0; double& value : values)
    value = buffers[view.buffer].at(first + i++ * view.strides.back());
  return values;
}

/// Keeps the last row, as elements are asked for in order.
Answers by_rows(std::int64_t columns, std::function<AnswerRow(std::int64_t)> make) {
  return [columns, make = std::move(make), row = std::int64_t{-1},
          answers = AnswerRow()](std::int64_t index) mutable {
    if (std::exchange(row, index / columns) != index / columns) answers = make(row);
    return answers[static_cast<std::size_t>(index % columns)];
  };
}

double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}
double total_of(const Numbers& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

Numbers softmax_of(Numbers row, bool logarithm, bool empty_is_zero) {
  if (empty_is_zero && std::ranges::count(row, masked_out) == std::ssize(row)) return Numbers(row.size());
  const double highest = std::ranges::max(row);
  double sum = 0;
  for (const double value : row) sum += std::exp(value - highest);
  for (double& value : row)
    value = logarithm ? value - highest - std::log(sum) : std::exp(value - highest) / sum;
  return row;
}

struct Normalised {
  Numbers values;
  double factor = 0;
  double shift = 0;  ///< The mean, as large as the values now are.
};

Normalised normalised(Numbers row, bool centred, double epsilon) {
  const auto count = static_cast<double>(row.size());
  const double mean = centred ? total_of(row) / count : 0;
  for (double& value : row) value -= mean;
  const double factor = 1 / std::sqrt(dot(row, row) / count + epsilon);
  for (double& value : row) value *= factor;
  return {std::move(row), factor, std::abs(mean) * factor};
}

}  // namespace

Answers row_answers(const SoftmaxStep& step, const Buffers& buffers) {
  return by_rows(step.input.shape[1], [&](std::int64_t row) {
    Numbers scores = row_of(step.input, buffers, row);
    for (std::int64_t i = 0; double& score : scores)
      score = step.causal_rows != 0 && i++ > row % step.causal_rows ? masked_out : score * step.scale;
    AnswerRow answers;
    for (const double value : softmax_of(scores, step.logarithm, step.empty_is_zero))
      answers.push_back({value, step.logarithm ? 1.0 : 0.0});
    return answers;
  });
}

Answers row_answers(const NormStep& step, const Buffers& buffers) {
  return by_rows(step.input.shape[1], [&](std::int64_t row) {
    const Normalised x = normalised(row_of(step.input, buffers, row), step.centred, step.epsilon);
    const Numbers weight = step.weight ? row_of(*step.weight, buffers, row) : Numbers(x.values.size(), 1);
    const Numbers bias = step.bias ? row_of(*step.bias, buffers, row) : Numbers(x.values.size());
    AnswerRow answers(x.values.size());
    for (std::size_t i = 0; i < answers.size(); ++i)
      answers[i] = {x.values[i] * weight[i] + bias[i], x.shift * std::abs(weight[i]) + std::abs(bias[i])};
    return answers;
  });
}

Answers row_answers(const RowGradientStep& step, const Buffers& buffers) {
  using Of = RowGradientStep::Of;
  return by_rows(step.saved.shape[1], [&](std::int64_t row) {
    Numbers g = row_of(step.gradient, buffers, row);
    const Numbers saved = row_of(step.saved, buffers, row);
    AnswerRow answers(g.size());
    if (step.of == Of::softmax || step.of == Of::log_softmax) {
      const double sum = step.of == Of::softmax ? dot(g, saved) : total_of(g);
      for (std::size_t i = 0; i < g.size(); ++i) {
        const double own = step.of == Of::softmax ? g[i] * saved[i] : g[i];
        const double share = step.of == Of::softmax ? saved[i] : std::exp(saved[i]);
        answers[i] = {(own - share * sum) * step.scalar, std::abs(own * step.scalar)};
      }
      return answers;
    }
    if (step.weight)
      std::ranges::transform(g, row_of(*step.weight, buffers, row), g.begin(), std::multiplies());
    const Normalised x = normalised(saved, step.of == Of::layer_norm, step.scalar);
    const auto count = static_cast<double>(g.size());
    const double mean = step.of == Of::layer_norm ? total_of(g) / count : 0;
    const double along = dot(g, x.values) / count;
    for (std::size_t i = 0; i < g.size(); ++i)
      answers[i] = {(g[i] - mean - x.values[i] * along) * x.factor,
                    std::abs(g[i]) * x.factor * (1 + x.shift)};
    return answers;
  });
}

Answers row_answers(const AttentionStep& step, const Buffers& buffers) {
  return by_rows(step.output.shape.back(), [&](std::int64_t row) {
    const std::int64_t queries = step.query.shape[step.query.rank() - 2];
    const std::int64_t keys = step.key.shape[step.key.rank() - 2];
    const std::int64_t first_key = row / queries * keys;
    const Numbers query = row_of(step.query, buffers, row);
    Numbers scores = step.mask ? row_of(*step.mask, buffers, row) : Numbers(static_cast<std::size_t>(keys));
    if (step.causal) scores.resize(static_cast<std::size_t>(std::min(keys, row % queries + 1)));
    for (std::int64_t key = first_key; double& score : scores)
      score += step.scale * dot(query, row_of(step.key, buffers, key++));
    AnswerRow answers(static_cast<std::size_t>(step.output.shape.back()));
    for (std::int64_t key = first_key; const double weight : softmax_of(scores, false, true)) {
      for (auto answer = answers.begin(); const double value : row_of(step.value, buffers, key++)) {
        answer->value += weight * value;
        answer++->terms += std::abs(weight * value);
      }
    }
    return answers;
  });
}

Answers row_answers(const ScatterStep& step, const Buffers& buffers) {
  return by_rows(step.input.shape[1], [&, indices = row_of(step.indices, buffers, 0)](std::int64_t row) {
    AnswerRow answers(static_cast<std::size_t>(step.input.shape[1]));
    for (std::size_t i = 0; i < indices.size() && row != step.padding_row; ++i) {
      if (indices[i] != static_cast<double>(row)) continue;
      for (auto answer = answers.begin();
           const double value : row_of(step.input, buffers, static_cast<std::int64_t>(i))) {
        answer->value += value;
        answer++->terms += std::abs(value);
      }
    }
    return answers;
  });
}

}  // namespace kscope
