<inkscape version="1.2">
  <group id="options">
    <group id="boot" enabled="0"/>
    <group id="autosave" enable="0"/>
    <group id="savewindowgeometry" value="0"/>
    <group id="defaultwindowsize" value="2"/>
    <group id="maxrecentdocuments" value="0"/>
    <group id="font" unitType="1" textOutputPx="1"/>
    <!-- Otherwise a dragged object stays behind the pointer by the first part of the drag. -->
    <group id="dragtolerance" value="0"/>
    <group id="threading" numthreads="1"/>
    <!-- Writing fallback lines for flowed text would leave a hidden undo step at every read. -->
    <group id="svgexport" text_insertfallback="0"/>
  </group>
  <group id="dialogs">
    <group id="import" ask="0" ask_svg="0" link="embed" forcexdpi="1" path="@ASSETS@/">
      <group id="defaultxdpi" value="96"/>
    </group>
    <group id="open" path="@ASSETS@/" enable_preview="1"/>
  </group>
  <group id="tools">
    <eventcontext id="text" usecurrent="0" style="font-size:40px;font-family:Lato;line-height:1.25;fill:#000000;stroke:none"/>
    <eventcontext id="freehand">
      <eventcontext id="pen" usecurrent="0" style="fill:none;stroke:#000000;stroke-width:2"/>
      <eventcontext id="pencil" usecurrent="0" style="fill:none;stroke:#000000;stroke-width:2"/>
    </eventcontext>
    <eventcontext id="shapes">
      <eventcontext id="rect" usecurrent="0" style="fill:#808080;stroke:none"/>
      <eventcontext id="arc" usecurrent="0" style="fill:#808080;stroke:none"/>
      <eventcontext id="star" usecurrent="0" style="fill:#808080;stroke:none"/>
    </eventcontext>
  </group>
</inkscape>
