<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kernelscope">
    <comment>Kernelscope store</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="kernelscope"/>
    <glob pattern="*.kscope"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="KSCP"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
