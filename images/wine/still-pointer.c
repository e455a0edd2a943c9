/*
 * Preloaded, this keeps the X pointer from contradicting SendInput, which a subject would be blamed for.
 *
 * Once SendInput has moved the cursor, Wine warps the X pointer there under a grab. The grab and
 * its end send crossing events to two other processes, and each then moves the cursor to where its
 * event happened: one of them back to the old place. With them comes the state of the X keyboard,
 * which knows of no key that SendInput holds. Nor does Wine wait for the warp, although
 * GetCursorPos soon asks the X server again, perhaps on another connection.
 */
enum { MotionNotify = 6, EnterNotify = 7, KeymapNotify = 11, RTLD_LAZY = 1 };

void *dlopen(const char *file, int mode);
void *dlsym(void *library, const char *name);

/* Wine drops an event that this says an input method took. An XEvent starts with its type. */
int XFilterEvent(const int *type, unsigned long window)
{
	return *type == MotionNotify || *type == EnterNotify || *type == KeymapNotify;
}

/* Wine calls this after each warp. */
int XNoOp(void *display)
{
	static int (*sync)(void *display, int discard);

	if (!sync)
		sync = dlsym(dlopen("libX11.so.6", RTLD_LAZY), "XSync");
	return sync(display, 0);
}
