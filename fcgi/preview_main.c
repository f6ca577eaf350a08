#include "handlers/preview/program.h"

int main(void)
{
    return program_run(&preview_program);
}
