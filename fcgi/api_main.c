#include "handlers/api/program.h"

int main(void)
{
    return program_run(&api_program);
}
