/* A simulated robot in a ring of ten rooms. It wanders until enad knows a way to its goal. */
#include <enad.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *rooms[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}, *way[1000];
    EnadClient *client = enad_client_new(getenv("ENAD_SERVER"));
    for (int trip = 0, here = 0; trip < 20; trip++) {
        char *goal = rooms[trip % 2 ? 0 : 4];
        Enad__V1__Episode run = ENAD__V1__EPISODE__INIT;
        Enad__V1__PlanStepRequest options = ENAD__V1__PLAN_STEP_REQUEST__INIT;
        run.robot = options.robot = "c";
        run.nodes = way;
        while ((way[run.n_nodes++] = rooms[here]) != goal && run.n_nodes < 1000) {
            Enad__V1__Response *reply;
            if (enad_plan(client, rooms[here], goal, &options, &reply) != ENAD_OK)
                errx(1, "%s", enad_last_error(client));
            int go = reply->plan_step->status == ENAD__V1__STATUS__STATUS_MOVE;
            here = go ? *reply->plan_step->next_node - '0' : (here + (random() % 2 ? 1 : 9)) % 10;
            enad_response_free(reply);
        }
        if (enad_imprint(client, &run, NULL) != ENAD_OK)
            errx(1, "%s", enad_last_error(client));
        printf("reached %s in %zu tries\n", rooms[here], run.n_nodes - 1);
    }
    enad_client_free(client);
}
