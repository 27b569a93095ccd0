// Kernels along a row. It is read once for each instruction set.
#if defined(KSCOPE_CPU_VECTOR_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KSCOPE_CPU_VECTOR_ROWS_INL
#undef KSCOPE_CPU_VECTOR_ROWS_INL
#else
#define KSCOPE_CPU_VECTOR_ROWS_INL
#endif

HWY_BEFORE_NAMESPACE();
namespace kscope::cpu::HWY_NAMESPACE {
/// The sum of `term(first, lanes)` over the row's vectors. Lanes past the end must be 0.
template <class Real, class Term>
HWY_INLINE double sum_of(std::size_t count, Term term) {
  constexpr Tag<Real> d;
  const std::size_t lanes = hn::Lanes(d);
  constexpr std::size_t stretch = 4096;  // Summed apart, so that a long row's small terms still count.
  double total = 0;
  for (std::size_t i = 0; i < count;) {
    const std::size_t end = std::min(count, i + stretch);
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    for (; i + 2 * lanes <= end; i += 2 * lanes) {
      even = hn::Add(even, term(i, lanes));
      odd = hn::Add(odd, term(i + lanes, lanes));
    }
    for (; i < end; i += lanes) even = hn::Add(even, term(i, std::min(lanes, end - i)));
    total += hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  }
  return total;
}

template <class Real, class Value>
HWY_INLINE void write_row(Real* out, std::size_t count, Value value) {
  each_vector<Real>(count, [&](std::size_t i, std::size_t lanes)
                               HWY_ATTR { store_part(value(i, lanes), Tag<Real>(), out + i, lanes); });
}

template <class Real>
HWY_INLINE auto reader(const Real* row, Real rest = 0) {
  return [=](std::size_t i, std::size_t lanes)
             HWY_ATTR { return load_part(Tag<Real>(), row + i, lanes, rest); };
}

template <class Real>
HWY_FLATTEN double sum(const Real* row, std::size_t count) {
  return sum_of<Real>(count, reader(row));
}

/// With `watch_nan` a NaN in the row is the result.
template <class Real, bool watch_nan>
HWY_FLATTEN double maximum(const Real* row, std::size_t count) {
  constexpr Tag<Real> d;
  auto most = Maths<Real>::all(-Maths<Real>::infinity);
  auto broken = hn::FirstN(d, 0);
  each_vector<Real>(count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    const auto x = load_part(d, row + i, lanes, row[0]);
    most = hn::Max(most, x);
    if (watch_nan) broken = hn::Or(broken, hn::IsNaN(x));
  });
  return hn::AllFalse(d, broken) ? hn::GetLane(hn::MaxOfLanes(d, most))
                                 : std::numeric_limits<Real>::quiet_NaN();
}

template <class Real>
HWY_FLATTEN void softmax(const Real* row, SoftmaxForm form, Real* out, std::size_t count) {
  using M = Maths<Real>;
  constexpr Tag<Real> d;
  if (form.scale <= 0) {  // The highest element would not stay the highest.
    write_row(out, count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
      return hn::Mul(reader(row)(i, lanes), M::all(form.scale));
    });
    row = out;
    form.scale = 1;
  }
  const double highest = maximum<Real, false>(row, count);
  if (form.empty_is_zero && highest == -M::infinity) return static_cast<void>(std::fill_n(out, count, 0));
  const auto exponent =
      [&, x = reader(row, static_cast<Real>(-M::infinity))](std::size_t i, std::size_t lanes)
          HWY_ATTR { return hn::Mul(hn::Sub(x(i, lanes), M::all(highest)), M::all(form.scale)); };
  const double total = sum_of<Real>(count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    // The next rows, as memory would otherwise stand idle meanwhile.
    hwy::Prefetch(row + count + i);
    hwy::Prefetch(out + count + i);
    const auto term = M::exp(exponent(i, lanes));
    if (!form.logarithm) store_part(term, d, out + i, lanes);
    return term;
  });
  const auto factor = M::all(form.logarithm ? std::log(total) : 1 / total);
  write_row(out, count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    return form.logarithm ? hn::Sub(exponent(i, lanes), factor)
                          : hn::Mul(load_part(d, out + i, lanes), factor);
  });
}

template <class Real>
HWY_FLATTEN void softmax_gradient(const Real* gradient, const Real* result, SoftmaxForm form, Real* out,
                                  std::size_t count) {
  using M = Maths<Real>;
  const auto y = reader(result);
  const auto own = [&, g = reader(gradient)](std::size_t i, std::size_t lanes)
                       HWY_ATTR { return form.logarithm ? g(i, lanes) : hn::Mul(g(i, lanes), y(i, lanes)); };
  const auto total = M::all(sum_of<Real>(count, own));
  write_row(out, count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    const auto share = form.logarithm ? M::exp(y(i, lanes)) : y(i, lanes);
    return hn::Mul(hn::NegMulAdd(share, total, own(i, lanes)), M::all(form.scale));
  });
}

/// A row as a norm leaves it before its weight.
template <class Real>
struct NormalisedRow {
  const Real* row;
  Real mean;
  Real factor = 1;

  HWY_INLINE NormalisedRow(const Real* from, NormForm form, std::size_t count)
      : row(from), mean(form.centred ? static_cast<Real>(sum(from, count) / static_cast<double>(count)) : 0) {
    const double squares = sum_of<Real>(count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
      const auto x = hn::Sub(load_part(Tag<Real>(), row + i, lanes, mean), Maths<Real>::all(mean));
      return hn::Mul(x, x);
    });
    factor = static_cast<Real>(1 / std::sqrt(squares / static_cast<double>(count) + form.epsilon));
  }
  HWY_INLINE Vector<Real> operator()(std::size_t i, std::size_t lanes) const {
    constexpr Tag<Real> d;
    return hn::Mul(hn::Sub(load_part(d, row + i, lanes, mean), hn::Set(d, mean)), hn::Set(d, factor));
  }
};

template <class Real>
HWY_FLATTEN void norm(const Real* row, const Real* weight, const Real* bias, NormForm form, Real* out,
                      std::size_t count) {
  const NormalisedRow<Real> x(row, form, count);
  write_row(out, count, [=](std::size_t i, std::size_t lanes) HWY_ATTR {
    hwy::Prefetch(row + count + i);  // The next row, which memory would otherwise not be asked for meanwhile.
    const auto scaled = weight != nullptr ? hn::Mul(x(i, lanes), reader(weight)(i, lanes)) : x(i, lanes);
    return bias != nullptr ? hn::Add(scaled, reader(bias)(i, lanes)) : scaled;
  });
}

template <class Real>
HWY_FLATTEN void norm_gradient(const Real* gradient, const Real* row, const Real* weight, NormForm form,
                               Real* out, std::size_t count) {
  using M = Maths<Real>;
  const NormalisedRow<Real> x(row, form, count);
  const auto g = [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    const auto given = reader(gradient)(i, lanes);
    return weight != nullptr ? hn::Mul(given, reader(weight)(i, lanes)) : given;
  };
  const auto size = static_cast<double>(count);
  const auto mean = M::all(form.centred ? sum_of<Real>(count, g) / size : 0);
  const auto along = M::all(sum_of<Real>(count, [&](std::size_t i, std::size_t lanes)
                                                    HWY_ATTR { return hn::Mul(g(i, lanes), x(i, lanes)); }) /
                            size);
  write_row(out, count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    return hn::Mul(hn::NegMulAdd(x(i, lanes), along, hn::Sub(g(i, lanes), mean)), M::all(x.factor));
  });
}

template <class Real>
HWY_FLATTEN void combine_rows(const Real* factors, const std::int32_t* rows, std::size_t terms,
                              const Real* matrix, std::size_t stride, Real* out, std::size_t count) {
  constexpr Tag<Real> d;
  const auto combine = [&]<std::size_t vectors>(std::size_t first, std::size_t lanes) HWY_ATTR {
    std::array<Vector<Real>, vectors> sums;
    sums.fill(hn::Zero(d));
    for (std::size_t term = 0; term < terms; ++term) {
      const Real* const row = matrix + static_cast<std::size_t>(rows[term]) * stride + first;
      for (std::size_t v = 0; v < vectors; ++v)
        sums[v] = hn::MulAdd(hn::Set(d, factors[term]), load_part(d, row + v * lanes, lanes), sums[v]);
    }
    for (std::size_t v = 0; v < vectors; ++v) store_part(sums[v], d, out + first + v * lanes, lanes);
  };
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + 8 * lanes <= count; i += 8 * lanes) combine.template operator()<8>(i, lanes);
  for (; i + 2 * lanes <= count; i += 2 * lanes) combine.template operator()<2>(i, lanes);
  for (; i < count; i += lanes) combine.template operator()<1>(i, std::min(lanes, count - i));
}

}  // namespace kscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
