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

  // Whether the file has this text under that key.
  bool is_text(std::string_view key, std::string_view text) const;

  // With rule, title, cause and remedy filled in, from the table `topic` if the rule has several.
  Finding finding(std::string_view topic = {}) const;

  // Its own form for calls that this function of a library makes, if there is one: that under
  // `through.NAME`, where the function's name starts with NAME.
  std::optional<Remedy> remedy_through(std::string_view function, std::string_view topic) const;

  // The one that the rule's fix from outside stands for.
  Remedy remedy_for_fix() const;

 private:
  struct File;

  Remedy remedy(const std::string& prefix) const;
  Remedy remedy_at(const std::string& key, Language language) const;

  std::string rule_;
  Language language_;
  std::unique_ptr<File> file_;
  std::map<std::string, std::string> values_;
};

}  // namespace warpwise
