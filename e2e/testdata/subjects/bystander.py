"""Someone's own window, beside the fixture. It writes the keys that it gets to the file "typed"."""

import pathlib
import tkinter

typed = pathlib.Path("typed")
typed.touch()
root = tkinter.Tk()
root.title("bystander")
root.geometry("200x200+1100+700")
root.bind("<Key>", lambda event: typed.write_text(typed.read_text() + event.keysym))
root.wait_visibility()
print("ready", flush=True)
root.mainloop()
