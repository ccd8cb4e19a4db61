/* Gathers the code that a running daemon has no use for. The kernel maps the 64 kB around each page that is touched, so
   mixed in with the rest, all of it would be resident. A pattern that matches nothing, or too much, does no harm. */
SECTIONS {
    .text.rare : {
        /* The commands. */
        *(.text.*3Cli11run_command* .text.*3app4once* .text.*3app6status* .text.*3app6health* .text.*3app7preview*)
        *(.text.*3app5audit* .text.*3app6survey* .text.*3app7queries* .text.*3app8hardware* .text.*3app4look*)
        *(.text.*nodedescd*analysis* .text.*9systemctl* .text.*6output*status* .text.*6output*audit*)
        *(.text.*6output4json* .text.*6output10prometheus* .text.*6output7preview* .text.*6output8hardware*)
        *(.text.*6output6health* .text.*6output9host_list* .text.*6output5table*)
        /* Help, errors of usage and backtraces. */
        *(.text.*12clap_builder6output13help_template* .text.*12clap_builder5error*)
        *(.text.*backtrace_rs* .text.*miniz_oxide* .text.*rustc_demangle*)
        /* Sorting more than a few things, and printing fractions. */
        *(.text.*slice4sort6stable9quicksort* .text.*slice4sort6stable5drift* .text.*flt2dec*)
        /* What glibc brings along for stdio and locales. */
        *libc.a:*printf*(.text*) *libc.a:strto[df]*_l.o(.text*) *libc.a:strtold_l.o(.text*)
        *libc.a:gconv*(.text*) *libc.a:str*case*-*(.text*) *libc.a:w[cm]*-*(.text*)
    }
    /* A panic aborts, so nothing unwinds. Only GNU ld obeys this. */
    /DISCARD/ : { *.rcgu.o(.eh_frame) }
}
INSERT AFTER .text;
