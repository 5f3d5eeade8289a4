#pragma once

#include "analysis/model/remedy.hpp"

class QVBoxLayout;

namespace warpwise::ui {

void add_heading(QVBoxLayout& rows, const std::string& text);
void add_remedy(QVBoxLayout& rows, const Remedy& remedy);
void add_places(QVBoxLayout& rows, const std::vector<BlamedPlace>& places);

}  // namespace warpwise::ui
