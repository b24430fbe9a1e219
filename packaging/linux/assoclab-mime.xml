<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-arff">
    <comment>ARFF data</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.arff"/>
  </mime-type>
  <mime-type type="application/x-assoclab-project">
    <comment>AssocLab project</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.assoclab"/>
  </mime-type>
</mime-info>
