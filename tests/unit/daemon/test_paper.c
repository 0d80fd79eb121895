#include "daemon/paper/terms.h"
#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

#define RULE(name) ENAD__V1__RULE__RULE_##name

static const char RUNS[] = "A B G; G X A B; X B G B G; A B";

/* Of the action B at A, toward G. */
static const struct {
    Enad__V1__Rule rule;
    const char *closed;
    double utility;
    const char *cited;
} UTILITIES[] = {
    {RULE(OUTCOME), NULL, 3, "3 2 1"},
    {RULE(OUTCOME), "X", 1, "1"},
    {RULE(ACTION_OCCURRED), NULL, 2, "2 1"},
    {RULE(FIRST_ACTION), NULL, 1, "1"},
    {RULE(PAIR_COUNT), NULL, 1 + 3, "3 1"},
    /* exp(-8/25) + exp(-8/9) + exp(-9/8) exp(-9/8) */
    {RULE(GRADED), NULL, 0.726149 + 0.411112 + 0.105399, "3 1 2"},
};

START_TEST(each_rule_has_the_papers_terms)
{
    g_autoptr(Stages) stages = stages_new(RUNS, "G", UTILITIES[_i].closed);
    struct paper_query query = {{UTILITIES[_i].rule, .has_goals = true},
                                &stages->selection,
                                &stages->marks,
                                .pool = &stages->pool};
    struct subject subject =
        subject_new(&query, action_of(stages, "A", "B"), node_of(stages, "B"), LAYER_ACTIVE);
    struct evidence evidence = paper_evidence(&query, &subject, 16);
    ck_assert_double_eq_tol(evidence.utility, UTILITIES[_i].utility, 1e-5);
    ck_assert_str_eq(list_ids(stages, evidence), UTILITIES[_i].cited);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_rule_has_the_papers_terms, 0, G_N_ELEMENTS(UTILITIES));
}
