#include "support/random_graph.hpp"

#include <fmt/format.h>

#include <array>
#include <random>
#include <vector>

#include "kscope/tensor/shape.hpp"

namespace kscope::test {
namespace {

class GraphDice {
 public:
  explicit GraphDice(unsigned seed) : random_(seed) {}

  std::string text() && {
    Shape shape{one_of<std::int64_t>({1, 7, 33}), one_of<std::int64_t>({1, 7, 33, 1025})};
    if (shape[1] == 1025) shape[0] = std::min<std::int64_t>(shape[0], 7);
    if (shape[1] < 1025 && below(2) == 0) shape.insert(shape.begin(), 2);
    add("tanh", input(shape).name, shape);
    for (std::size_t count = 4 + below(10); count > 0; --count) grow();
    return fmt::format("graph({}):\n{}  return ({}, {})\n", fmt::join(inputs_, ", "), body_,
                       made_.back().name, pick().name);
  }

 private:
  struct Made {
    std::string name;
    Shape shape;
  };

  std::size_t below(std::size_t count) { return random_() % count; }
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  Made pick() { return made_[below(3) > 0 ? made_.size() - 1 : below(made_.size())]; }

  Made input(const Shape& shape) {
    const std::string name = fmt::format("%in{}", inputs_.size());
    inputs_.push_back(fmt::format("{} : Float({})", name, fmt::join(shape, ", ")));
    return {name, shape};
  }

  void add(std::string_view op, const std::string& arguments, const Shape& shape) {
    made_.push_back({fmt::format("%v{}", made_.size()), shape});
    body_ += fmt::format("  {} : Tensor = aten::{}({})\n", made_.back().name, op, arguments);
  }

  /// An earlier tensor of that shape, or a new input that broadcasts to it.
  Made partner(Shape shape) {
    for (int tries = 0; tries < 4; ++tries) {
      if (const Made& other = made_[below(made_.size())]; other.shape == shape) return other;
    }
    for (std::int64_t& size : shape) size = below(3) == 0 ? 1 : size;
    return input(shape);
  }

  void grow() {
    const Made x = pick();
    Shape shape = x.shape;
    const std::size_t d = below(shape.size());
    const std::size_t last = shape.size() - 1;
    switch (below(14)) {
      case 0:
      case 1:
      case 2:
        return add(one_of({"sigmoid", "tanh", "silu", "gelu", "neg", "sin", "cos", "clone"}), x.name, shape);
      case 3:
      case 4:
      case 5: {
        const char* const op = one_of({"add", "sub", "mul", "rsub"});
        return add(op, x.name + ", " + partner(shape).name, shape);
      }
      case 6:
        return add(one_of({"mul_", "add_"}), x.name + ", 0.5", shape);
      case 7:
        std::swap(shape[d], shape[last]);
        return add("transpose", fmt::format("{}, {}, -1", x.name, d), shape);
      case 8: {
        const auto start = static_cast<std::int64_t>(below(static_cast<std::size_t>(shape[d] + 1) / 2));
        const auto step = one_of<std::int64_t>({1, 1, 2});
        shape[d] = (shape[d] - start + step - 1) / step;
        return add("slice", fmt::format("{}, {}, {}, None, {}", x.name, d, start, step), shape);
      }
      case 9:
        shape[d] = 1;
        return add("mean", fmt::format("{}, [{}], True", x.name, d), shape);
      case 10:
        return add(one_of({"softmax", "log_softmax"}), fmt::format("{}, {}", x.name, d), shape);
      case 11:
        return add(below(2) == 0 ? "rms_norm" : "layer_norm",
                   fmt::format("{}, [{}], eps=0.5", x.name, shape[last]), shape);
      case 12:
        shape[d] *= 2;
        return element_count(shape) > 20'000 ? void()
                                             : add("cat", fmt::format("[{0}, {0}], {1}", x.name, d), shape);
      default:
        shape[last] = 7;
        return add("linear", x.name + ", " + input({7, x.shape[last]}).name, shape);
    }
  }

  std::mt19937 random_;
  std::vector<std::string> inputs_;
  std::vector<Made> made_;
  std::string body_;
};

}  // namespace

std::string random_graph(unsigned seed) { return GraphDice(seed).text(); }

}  // namespace kscope::test
