// What the source files of the HTML backend share.
#pragma once

#include <string>
#include <string_view>

#include "render/document.hpp"

namespace gpucore {

extern const std::string_view html_style_sheet;

/// Empty for TextStyle::plain.
std::string_view get_css_class(TextStyle style);

/// An element that holds `text`, which is escaped.
std::string format_html_element(std::string_view tag, std::string_view text, std::string_view css_class = "");

/// A small square of the color that WarpMap gives to `color_key`.
std::string format_color_swatch(std::string_view color_key);

std::string format_html_block(const BadgeList& badges);
std::string format_html_block(const LaneGrid& grid);
std::string format_html_block(const WarpMap& map);
std::string format_html_block(const Graph& graph);

}  // namespace gpucore
