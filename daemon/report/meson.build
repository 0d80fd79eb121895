report_lib = static_library(
  'report',
  'backtest.c',
  'contrast.c',
  'demand.c',
  'findings.c',
  'past_trips.c',
  'periods.c',
  'preview.c',
  'ranking.c',
  'report.c',
  'study.c',
  'survey.c',
  'tally.c',
  dependencies: plan_dep,
)
report_dep = declare_dependency(link_with: report_lib, dependencies: plan_dep)
