/* Inside import, a pose or an observation code stands in an episode as a node with a made-up name.
 * So one piece of logic compares, cuts and continues episodes of all three kinds. */
#pragma once

#include "client/common/calls.h"

/* The caller frees the name. No real node has it, since it is not UTF-8. */
char *pose_to_name(double x, double y);

/* A name for each of the episode's poses or codes, or NULL if it has neither. */
GPtrArray *visits_to_names(const Episode *episode);

/* Frees its elements with g_free. It holds the poses and codes that episodes borrow. */
typedef GPtrArray VisitStore;

/* Returns the episode itself, or a copy with the poses or codes that its nodes stand for. */
Episode *visits_from_names(Episode *episode, VisitStore *store);

/* Each text holds numbers between spaces. These fail on any other text. */
bool poses_from_texts(char *const *texts, size_t count, VisitStore *store, Episode *episode,
                      GError **error);
bool codes_from_texts(char *const *texts, size_t count, VisitStore *store, Episode *episode,
                      GError **error);
