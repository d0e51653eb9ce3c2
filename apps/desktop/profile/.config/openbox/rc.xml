<?xml version="1.0"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme><titleLayout>LC</titleLayout><animateIconify>no</animateIconify></theme>
  <desktops><number>1</number></desktops>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <keyboard/>
  <mouse>
    <context name="Client">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
    </context>
    <context name="Close">
      <mousebind button="Left" action="Click"><action name="Close"/></mousebind>
    </context>
  </mouse>
  <applications>
    <application class="*nkscape*" title="*Inkscape" type="normal"><decor>no</decor><maximized>yes</maximized></application>
    <application title="*LibreOffice*" type="normal"><decor>no</decor><maximized>yes</maximized></application>
    <application name="libreoffice" type="normal"><decor>no</decor><maximized>yes</maximized></application>
    <application class="[Ss]office" type="normal"><decor>no</decor><maximized>yes</maximized></application>
    <application role="gimp-image-window*"><decor>no</decor><maximized>yes</maximized></application>
  </applications>
</openbox_config>
