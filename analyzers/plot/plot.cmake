ringtrace_registry(rt_plot_kind plot/plot.h plot/kinds)
