report_lib = static_library(
  'report',
  'contrast.c',
  'findings.c',
  'periods.c',
  'ranking.c',
  'report.c',
  'study.c',
  'survey.c',
  'tally.c',
  dependencies: plan_dep,
)
report_dep = declare_dependency(link_with: report_lib, dependencies: plan_dep)
