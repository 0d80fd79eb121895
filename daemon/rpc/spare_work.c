#include "daemon/rpc/spare_work.h"

#include "daemon/planner/plan.h"
#include "daemon/rpc/thinking.h"

struct spare_work {
    uv_work_t work;
    struct service *service;
    struct pool pool;
    Enad__V1__PlanStepRequest *request;
};

static void plan_again(uv_work_t *work)
{
    struct spare_work *spare = work->data;
    become_worker();
    struct memory *memory = store_memory(spare->service->store);
    struct effort effort = {INT64_MAX, .is_spare = true};
    g_autoptr(GError) error = NULL;
    plan_step(
        &(struct workspace){memory, spare->service->cache, &spare->pool, &effort, .error = &error},
        spare->request);
    memory_unref(memory);
}

static void finish(uv_work_t *work, G_GNUC_UNUSED int status)
{
    struct spare_work *spare = work->data;
    spare->service->long_works--;
    pool_clear(&spare->pool);
    g_free(spare);
}

void spare_work_offer(struct service *service, const Enad__V1__PlanStepRequest *request)
{
    if (service->long_works)
        return;
    service->long_works++;
    struct spare_work *spare = g_new(struct spare_work, 1);
    *spare = (struct spare_work){.work.data = spare, .service = service};
    spare->request = pool_copy(&spare->pool, &request->base);
    uv_queue_work(service->loop, &spare->work, plan_again, finish);
}
