#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "analysis/rules/finding.hpp"

namespace warpwise {

// A rule's sentences, from resources/advice/RULE.toml, with {placeholders} for what it measured.
class AdviceText {
 public:
  AdviceText(std::string_view rule, Language language);
  ~AdviceText();

  AdviceText& set(const std::string& placeholder, std::string value);

  // `key` is a dotted path in the file, such as "evidence.idle".
  std::string operator()(std::string_view key) const;

  // Whether this is the text `ruled_out.none`.
  bool is_absence(std::string_view reason) const;

  // With rule, title, cause and remedy filled in, from the table `topic` if the rule has several.
  Finding finding(std::string_view topic = {}) const;

 private:
  struct File;
  std::string rule_;
  Language language_;
  std::unique_ptr<File> file_;
  std::map<std::string, std::string> values_;
};

}  // namespace warpwise
