<?xml version="1.0" encoding="UTF-8"?>
<!--
  No key binding, menu or second desktop for stray input to reach. New windows take the focus, and
  so does a click on a title bar. Clicks inside a window are not grabbed: while such a grab holds
  the pointer frozen, the X server can lose the second of two quick clicks, which is no subject's fault.
-->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <focus><focusNew>yes</focusNew><followMouse>no</followMouse></focus>
  <theme><titleLayout>L</titleLayout><animateIconify>no</animateIconify></theme>
  <desktops><number>1</number><popupTime>0</popupTime></desktops>
  <keyboard><chainQuitKey>C-A-S-W-F12</chainQuitKey></keyboard>
  <mouse>
    <context name="Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Middle" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
  </mouse>
</openbox_config>
