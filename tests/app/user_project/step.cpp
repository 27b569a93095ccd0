#include <kscope/kscope.hpp>

#include <iostream>

int main() {
  KSCOPE_SCOPE("step");
  kscope::set_vital("Data", "batch", 32, true);
  std::cout << kscope::read_vitals();
}
