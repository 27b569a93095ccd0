#pragma once

#include "ui/results/filtered_page.hpp"

namespace kscope {

class CurvePlot;

/// Rate against arithmetic intensity, under the roofs that were measured, if any were.
class RooflinePage : public FilteredPage {
 public:
  explicit RooflinePage(Selection& selection);

 protected:
  void refresh() override;

 private:
  CurvePlot* plot_;
};

}  // namespace kscope
