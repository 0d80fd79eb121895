/* The commands that main.c lists. */
#pragma once

#include "client/cli/arguments/command.h"

bool run_imprint(Invocation *invocation, GError **error);
bool run_import(Invocation *invocation, GError **error);
bool run_vda5050(Invocation *invocation, GError **error);
bool run_export(Invocation *invocation, GError **error);
bool run_episodes(Invocation *invocation, GError **error);
bool run_plan(Invocation *invocation, GError **error);
bool run_route(Invocation *invocation, GError **error);
bool run_estimate(Invocation *invocation, GError **error);
bool run_matrix(Invocation *invocation, GError **error);
bool run_order(Invocation *invocation, GError **error);
bool run_order_update(Invocation *invocation, GError **error);
bool run_explain(Invocation *invocation, GError **error);
bool run_trips(Invocation *invocation, GError **error);
bool run_decisions(Invocation *invocation, GError **error);
bool run_inhibit(Invocation *invocation, GError **error);
bool run_release(Invocation *invocation, GError **error);
bool run_inhibitions(Invocation *invocation, GError **error);
bool run_renew(Invocation *invocation, GError **error);
bool run_watch(Invocation *invocation, GError **error);
bool run_annotate(Invocation *invocation, GError **error);
bool run_forget(Invocation *invocation, GError **error);
bool run_rename(Invocation *invocation, GError **error);
bool run_attributes(Invocation *invocation, GError **error);
bool run_attributes_set(Invocation *invocation, GError **error);
bool run_attributes_unset(Invocation *invocation, GError **error);
bool run_attributes_load(Invocation *invocation, GError **error);
bool run_arena(Invocation *invocation, GError **error);
bool run_arena_define(Invocation *invocation, GError **error);
bool run_report(Invocation *invocation, GError **error);
bool run_cognitive_map(Invocation *invocation, GError **error);
bool run_backup(Invocation *invocation, GError **error);
bool run_check(Invocation *invocation, GError **error);
bool run_status(Invocation *invocation, GError **error);
bool run_time_zone(Invocation *invocation, GError **error);
bool run_map_load(Invocation *invocation, GError **error);
bool run_map_show(Invocation *invocation, GError **error);
bool run_map_clear(Invocation *invocation, GError **error);
bool run_map_export(Invocation *invocation, GError **error);
bool run_replay(Invocation *invocation, GError **error);
bool run_credentials_init(Invocation *invocation, GError **error);
bool run_token_add(Invocation *invocation, GError **error);
bool run_token_list(Invocation *invocation, GError **error);
bool run_token_revoke(Invocation *invocation, GError **error);
bool run_whoami(Invocation *invocation, GError **error);
