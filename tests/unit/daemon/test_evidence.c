#include "daemon/evidence/citations.h"
#include "tests/unit/stages.h"
#include "tests/unit/suite.h"

/* For the action B at A, on the route A B C G. */
static const struct {
    const char *runs;
    const char *closed;
    uint32_t vote;
    const char *subgoal;
    const char *cited;
} STEPS[] = {
    {"A B C G; A B; A B X G", NULL, 2, "", "3 1"},
    /* An episode votes once, and only for what it did before the goal. */
    {"A B A B C G; G A B", NULL, 1, "", "1"},
    /* Neither a try that failed counts, nor one after which the robot came back. */
    {"A B C G; A B>A G; A B>X G; A B A G", NULL, 1, "", "1"},
    {"A B C G; A B X G", "X", 1, "", "1"},
    /* What was closed before the action does not matter. */
    {"X A B C G", "X", 1, "", "1"},
    {"A B; A B C; A B X C; C G", NULL, 0, "C", "3 2"},
    {"A B; A B X C; B C G", "X", 0, "B", "2 1"},
};

static struct citation cite_route(struct stages *stages, const char *route, uint32_t index)
{
    g_auto(GStrv) names = g_strsplit(route, " ", -1);
    g_autoptr(GArray) nodes = id_array_new();
    for (char **name = names + 1; *name; name++)
        id_array_add(nodes, node_of(stages, *name));
    struct route_reader reader = route_reader_new(&stages->selection, &stages->marks, stages->votes,
                                                  ids_of(nodes), &stages->pool);
    struct option step = {.action = action_of(stages, names[index], names[index + 1])};
    option_find_end(&stages->policy.network, &step);
    struct citation citation = cite_step(&reader, index, step.move, 16);
    route_reader_clear(&reader);
    return citation;
}

START_TEST(a_step_cites_its_votes_or_else_its_subgoal)
{
    g_autoptr(Stages) stages = stages_new(STEPS[_i].runs, "G", STEPS[_i].closed);
    uint32_t action = action_of(stages, "A", "B");
    ck_assert_uint_eq(vote_of(&stages->votes->counts, LAYER_ACTIVE, action), STEPS[_i].vote);
    struct citation citation = cite_route(stages, "A B C G", 0);
    ck_assert_str_eq(node_name(stages->memory, citation.subgoal), STEPS[_i].subgoal);
    ck_assert_str_eq(list_ids(stages, citation.evidence), STEPS[_i].cited);
    struct scan_filter filter = {stages->memory, .moves = citation.moves};
    ck_assert_str_eq(
        list_ids(stages, votes_list(filter, &stages->marks,
                                    moves_into(stages->memory->topology, node_of(stages, "A")),
                                    &stages->pool)),
        STEPS[_i].vote ? STEPS[_i].cited : "");
}

START_TEST(a_long_episode_is_cited_like_a_short_one)
{
    g_autoptr(GString) runs = g_string_new("S A B; B C G; A B");
    for (int lap = 0; lap < 200; lap++)
        g_string_append(runs, " X Y");
    g_autoptr(Stages) stages = stages_new(g_string_append(runs, " C")->str, "G", _i ? "Y" : NULL);
    struct citation citation = cite_route(stages, "S A B C G", 1);
    ck_assert_str_eq(node_name(stages->memory, citation.subgoal), _i ? "B" : "C");
    ck_assert_str_eq(list_ids(stages, citation.evidence), _i ? "3 1" : "3");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_step_cites_its_votes_or_else_its_subgoal, 0, G_N_ELEMENTS(STEPS));
    tcase_add_loop_test(tests, a_long_episode_is_cited_like_a_short_one, 0, 2);
}
