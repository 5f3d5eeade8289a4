#include "analysis/rules/advice_text.hpp"

#include <fmt/args.h>
#include <fmt/format.h>
#include <toml++/toml.h>

#include "resources/resources.hpp"

namespace warpwise {
namespace {

std::string prefix_of(std::string_view topic) {
  return topic.empty() ? "" : fmt::format("{}.", topic);
}

}  // namespace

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

Remedy AdviceText::remedy_at(const std::string& key, Language language) const {
  const auto code = [&](const char* part) {
    return file_->table.at_path(key)[part].value_or(std::string());
  };
  return {std::string(label(language)), (*this)(key + ".text"), code("before"), code("after")};
}

Remedy AdviceText::remedy(const std::string& prefix) const {
  const Language language =
      file_->table.at_path(prefix + "remedy")[label(language_)] ? language_ : Language::cuda;
  return remedy_at(fmt::format("{}remedy.{}", prefix, label(language)), language);
}

std::optional<Remedy> AdviceText::remedy_through(std::string_view function,
                                                 std::string_view topic) const {
  const std::string key = prefix_of(topic) + "through";
  const toml::table* libraries = file_->table.at_path(key).as_table();
  if (libraries == nullptr || language_ != Language::cuda) return {};
  for (const auto& [library, remedy] : *libraries) {
    if (function.starts_with(library.str()))
      return remedy_at(fmt::format("{}.{}", key, library.str()), language_);
  }
  return {};
}

Remedy AdviceText::remedy_for_fix() const {
  const auto fix = file_->table["fix"];
  if (fix["remedy"][label(language_)]) return remedy("fix.");
  return remedy(fix["topic"] ? file_->text("fix.topic") + '.' : "");
}

Finding AdviceText::finding(std::string_view topic) const {
  const std::string prefix = prefix_of(topic);
  Finding finding;
  finding.rule = rule_;
  finding.title = (*this)(prefix + "title");
  finding.cause = (*this)(prefix + "cause");
  finding.remedy = remedy(prefix);
  return finding;
}

}  // namespace warpwise
