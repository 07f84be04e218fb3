; The Windows installer, for one user. build.py defines VERSION, FOLDER, INSTALLER and COMPRESSOR.
Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  SetCompressorDictSize 32
!endif
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh

!define PYTHON "$INSTDIR\neuropad-python"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Neuropad"
!define TYPE "Software\Classes\Neuropad.Project"
!define EXTENSION "Software\Classes\.neuropad"

Name Neuropad
OutFile "${INSTALLER}"
BrandingText "Neuropad ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Neuropad"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

!define MUI_ICON "${FOLDER}/neuropad.ico"
!define MUI_UNICON "${FOLDER}/neuropad.ico"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Neuropad will be installed for you alone, in this folder. \
  It replaces an older copy, and keeps your projects and settings."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION Start
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A library that is in use cannot be opened for writing.
!macro WaitUntilClosed
  ${DoWhile} ${FileExists} "${PYTHON}\python313.dll"
    ClearErrors
    FileOpen $0 "${PYTHON}\python313.dll" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL "Neuropad is open. Save your work and close it." /SD IDCANCEL IDRETRY`
      Abort "Neuropad is still open, so nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro ChangePath action
  ExecWait '"${PYTHON}\pythonw.exe" "${PYTHON}\user_path.py" ${action} "$INSTDIR"'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function Start
  Exec '"${PYTHON}\pythonw.exe" -m neuropad'
FunctionEnd

Section
  !insertmacro WaitUntilClosed
  RMDir /r "${PYTHON}"
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}/*"
  WriteUninstaller "$INSTDIR\Uninstall Neuropad.exe"
  !insertmacro ChangePath add

  SetOutPath "$DOCUMENTS" ; where the shortcut starts, and so where a first project is saved
  CreateShortcut "$SMPROGRAMS\Neuropad.lnk" "${PYTHON}\pythonw.exe" "-m neuropad" "$INSTDIR\neuropad.ico"

  WriteRegStr HKCU "${EXTENSION}" "" Neuropad.Project
  WriteRegStr HKCU "${TYPE}" "" "Neuropad project"
  WriteRegStr HKCU "${TYPE}\Application" ApplicationName Neuropad
  WriteRegStr HKCU "${TYPE}\DefaultIcon" "" "$INSTDIR\neuropad.ico"
  WriteRegStr HKCU "${TYPE}\shell\open\command" "" '"${PYTHON}\pythonw.exe" -m neuropad open "%1"'
  !insertmacro RefreshFileTypes

  WriteRegStr HKCU "${LISTING}" DisplayName Neuropad
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "$INSTDIR\neuropad.ico"
  WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall Neuropad.exe"'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

; It removes its own files by name, since the user may have saved others beside them.
Section Uninstall
  !insertmacro WaitUntilClosed
  !insertmacro ChangePath remove
  RMDir /r "${PYTHON}"
  Delete "$INSTDIR\neuropad.exe"
  Delete "$INSTDIR\neuropad.ico"
  Delete "$INSTDIR\Neuropad licence.txt"
  Delete "$INSTDIR\Neuropad notices.txt"
  Delete "$INSTDIR\Neuropad tutorial\penguins.csv"
  RMDir "$INSTDIR\Neuropad tutorial"
  Delete "$INSTDIR\Uninstall Neuropad.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Neuropad.lnk"
  DeleteRegKey HKCU "${EXTENSION}"
  DeleteRegKey HKCU "${TYPE}"
  !insertmacro RefreshFileTypes
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
