#include "client/import/episode_log/episode_keys.h"

/* The table holds 64-bit hashes in place of pointers. */
G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

void run_namer_init(RunNamer *namer, const Import *import)
{
    *namer = (RunNamer){
        .dated_root = import_root_digest(import, true),
        .undated_root = import_root_digest(import, false),
        .seen = g_hash_table_new(NULL, NULL),
    };
}

void run_namer_clear(RunNamer *namer)
{
    g_hash_table_unref(namer->seen);
}

/* Only the first step counts, since the run may yet grow. */
static Digest digest_beginning(Digest digest, const Episode *episode)
{
    if (episode_step_count(episode) == 0)
        return digest_text(digest, episode->nodes[0]);
    Step first = episode_step(episode, 0);
    return digest_step(digest, &first);
}

static Digest digest_occurrence(RunNamer *namer, Digest digest)
{
    void *key = GSIZE_TO_POINTER(digest.low);
    size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(namer->seen, key));
    g_hash_table_insert(namer->seen, key, GSIZE_TO_POINTER(earlier + 1));
    return digest_number(digest, (int64_t)earlier);
}

static RunNovelty check_repeat(RunNamer *namer, Digest identity, const OwnedEpisode *episode)
{
    void *key = GSIZE_TO_POINTER(identity.low);
    void *content = GSIZE_TO_POINTER(episode->content_hash | 1);
    void *earlier = g_hash_table_lookup(namer->seen, key);
    if (earlier)
        return earlier == content ? RUN_REPEATED : RUN_CONTRADICTED;
    g_hash_table_insert(namer->seen, key, content);
    return RUN_NEW;
}

static RunNovelty name_keyed_run(RunNamer *namer, const Episode *episode, Run *run)
{
    run->known_by = KNOWN_BY_KEY;
    run->digest = digest_text((Digest){0}, episode->key);
    RunNovelty novelty = *episode->key ? check_repeat(namer, run->digest, run->rest) : RUN_NEW;
    if (novelty != RUN_NEW || !episode->id)
        return novelty;
    return check_repeat(namer, digest_number((Digest){1, 1}, (int64_t)episode->id), run->rest);
}

RunNovelty name_run(RunNamer *namer, const EpisodeRow *row, size_t row_number, Run *run)
{
    const Episode *episode = &run->rest->episode;
    run->label = g_strdup(*episode->key ? episode->key : row->label);
    if (*episode->key || episode->id)
        return name_keyed_run(namer, episode, run);

    bool dated = row->start.kind == MOMENT_INSTANT;
    Digest digest = dated ? namer->dated_root : namer->undated_root;
    digest = digest_text(digest_text(digest, row->robot), row->label);
    digest = digest_number(digest, row->start.micros);
    if (dated || *row->label) {
        run->known_by = dated ? KNOWN_BY_TIME : KNOWN_BY_LABEL;
        run->digest = digest_occurrence(namer, dated ? digest_beginning(digest, episode) : digest);
        return RUN_NEW;
    }
    if (!namer->has_first_run)
        namer->first_run =
            digest_texts(digest_beginning(digest, episode), episode->tags, episode->n_tags);
    namer->has_first_run = true;
    run->known_by = KNOWN_BY_ROW_NUMBER;
    run->digest = digest_number(namer->first_run, (int64_t)row_number);
    return RUN_NEW;
}

void run_set_key(const Run *run, unsigned slot)
{
    if (run->known_by == KNOWN_BY_KEY && run->pieces == 0)
        return;
    Digest digest = digest_number(run->digest, run->known_by >= KNOWN_BY_LABEL ? slot : 0);
    format_key(run->rest->key, run->label, digest_number(digest, run->pieces));
}
