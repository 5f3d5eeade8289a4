#include "analysis/experiment/subject.hpp"
#include "analysis/report/advice_page.hpp"
#include "analysis/report/json_report.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"

namespace warpwise {

int AdviseCommand::run() const {
  Advice advice;
  inputs.for_each_scope([&](const Subject& subject, const Scope& scope) {
    advice.add(scope, language);
    if (inputs.files.size() == 1) subject.link_reruns(advice);
  });
  if (format == Format::json) {
    print(stdout, advice_json(advice));
  } else {
    Page page = page_for(stdout);
    write_advice(page, advice);
    print(stdout, page.text());
  }
  return 0;
}

}  // namespace warpwise
