#include "support/kernel_checks.hpp"
#include "support/suite.hpp"

namespace kscope::test {

class CpuKernelTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Backend> cpu_ = open_backend(DeviceType::cpu).value();

 private slots:
  void everyKernelIsRight() {
    for (const DType dtype : all_dtypes) {
      QCOMPARE(check_graphs(*cpu_, dtype), "");
      QCOMPARE(check_graphs(*cpu_, dtype, {}, {.requires_grad = true, .fuse = true}), "");
    }
  }

  void sparseProductsAreRight() {
    for (const DType dtype : {DType::f32, DType::f64}) QCOMPARE(check_sparse_products(*cpu_, dtype), "");
  }

  void randomGraphsAreRightFusedAndNot() {
    for (unsigned seed = 0; seed < 300; ++seed)
      QCOMPARE(check_random_graph(*cpu_, seed, seed % 3 == 0 ? DType::f32 : DType::f64).c_str(), "");
  }

  void everyOperatorIsAsInPytorch() {
    const std::vector<Path> cases = cases_in(KSCOPE_SOURCE "/tests/data/operators");
    QVERIFY(!cases.empty());
    for (const Path& folder : cases) QCOMPARE(check_against_pytorch(*cpu_, folder, DType::f32).c_str(), "");
  }

  void specialValuesAreAsInPytorch() {
    for (const DType dtype : all_dtypes) QCOMPARE(check_special_values(*cpu_, dtype), "");
  }

  void givesPytorchsOutputsAndGradients() {
    KSCOPE_NEEDS_SHARED();
    for (const DType dtype : all_dtypes) {
      for (const Path& folder : cases_in(KSCOPE_SHARED "/reference/run"))
        QCOMPARE(check_against_pytorch(*cpu_, folder, dtype).c_str(), "");
    }
  }
};
KSCOPE_SUITE(CpuKernelTest)

}  // namespace kscope::test

#include "cpu_kernel_test.moc"
