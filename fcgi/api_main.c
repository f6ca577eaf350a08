#include "handlers/api/program.h"

int main(void)
{
    store_group_writes();
    return program_run(&api_program);
}
