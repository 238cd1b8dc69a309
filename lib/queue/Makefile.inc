lib_libkiln_la_SOURCES += \
	lib/queue/callbacks.c \
	lib/queue/deadlock.c lib/queue/deadlock.h \
	lib/queue/event.c lib/queue/event.h \
	lib/queue/fence.c \
	lib/queue/host_event.c \
	lib/queue/host_task.c \
	lib/queue/queue.c lib/queue/queue.h \
	lib/queue/recipe.c lib/queue/recipe.h \
	lib/queue/running.c \
	lib/queue/schedule.c lib/queue/schedule.h \
	lib/queue/timing.c lib/queue/timing.h \
	lib/queue/wait.c
