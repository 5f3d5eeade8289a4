#include "analysis/rules/advice_text.hpp"

#include <fmt/args.h>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "resources/resources.hpp"

namespace warpwise {

struct AdviceText::File {
  toml::table table;

  std::string text(std::string_view key) const {
    // What any rule may have to say stands once.
    static const toml::table common = toml::parse(resource("advice/common.toml"));
    return (table.at_path(key) ? table : common).at_path(key).value<std::string>().value();
  }
};

AdviceText::AdviceText(std::string_view rule, Language language)
    : rule_(rule),
      language_(language),
      file_(new File{toml::parse(resource(fmt::format("advice/{}.toml", rule)))}) {}

AdviceText::~AdviceText() = default;

AdviceText& AdviceText::set(const std::string& placeholder, std::string value) {
  values_[placeholder] = std::move(value);
  return *this;
}

std::string AdviceText::operator()(std::string_view key) const {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& [name, value] : values_) arguments.push_back(fmt::arg(name.c_str(), value));
  return fmt::vformat(file_->text(key), arguments);
}

bool AdviceText::is_text(std::string_view key, std::string_view text) const {
  return file_->table.at_path(key).value<std::string_view>() == text;
}

Remedy AdviceText::remedy(const std::string& prefix) const {
  const auto remedies = file_->table.at_path(prefix + "remedy");
  const std::string language(label(remedies[label(language_)] ? language_ : Language::cuda));
  const auto code = [&](const char* key) {
    return remedies[language][key].value_or(std::string());
  };
  return {language, (*this)(fmt::format("{}remedy.{}.text", prefix, language)), code("before"),
          code("after")};
}

Remedy AdviceText::remedy_for_fix() const {
  const auto fix = file_->table["fix"];
  if (fix["remedy"][label(language_)]) return remedy("fix.");
  return remedy(fix["topic"] ? file_->text("fix.topic") + '.' : "");
}

Finding AdviceText::finding(std::string_view topic) const {
  const std::string prefix = topic.empty() ? "" : fmt::format("{}.", topic);
  Finding finding;
  finding.rule = rule_;
  finding.title = (*this)(prefix + "title");
  finding.cause = (*this)(prefix + "cause");
  finding.remedy = remedy(prefix);
  return finding;
}

}  // namespace warpwise
