; The Windows installer. build_installer.py compiles it, and defines VERSION, SUMMARY, PAYLOAD,
; PYTHON_DLL, KILOBYTES, REMOVALS and OUTPUT, and chooses the compressor.

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define NAME "nn-playground"
!define CLASSES "Software\Classes"
!define FILE_TYPE "nn-playground.run"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define PROGRAM "$INSTDIR\pythonw.exe"
!define ARGUMENTS "-m playground"
!define ICON "$INSTDIR\playground.ico"
!define SHORTCUT "$SMPROGRAMS\${NAME}.lnk"

Name "${NAME}"
OutFile "${OUTPUT}"
BrandingText "${NAME} ${VERSION}"
; The settings and the autosaves are in $LOCALAPPDATA\${NAME}, which is never touched.
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

!define MUI_ICON "${PAYLOAD}/playground.ico"
!define MUI_UNICON "${PAYLOAD}/playground.ico"
!define MUI_WELCOMEPAGE_TEXT "${SUMMARY}$\n$\nThis installs ${NAME} ${VERSION} for you alone. \
    It needs no administrator, and changes no other program."
!define MUI_FINISHPAGE_TEXT "${NAME} is in the Start menu, and a saved run (.nnp) opens on a \
    double click.$\n$\nThe first start spends a few seconds compiling for your processor."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION Start
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes ${NAME}. Your saved files, your settings and \
    your place in the lessons stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a library that is in use, so half of the files would stay.
!macro WaitUntilClosed
    ${DoWhile} ${FileExists} "$INSTDIR\${PYTHON_DLL}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PYTHON_DLL}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "${NAME} is open. Save your work and close it first." /SD IDCANCEL IDRETRY`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        MessageBox MB_ICONSTOP "${NAME} needs Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Function Start
    SetOutPath "$DOCUMENTS"
    Exec '"${PROGRAM}" ${ARGUMENTS}'
FunctionEnd

Section
    !insertmacro WaitUntilClosed
    ; Another version's modules must not be mixed with these.
    ReadRegStr $1 HKCU "${LISTING}" InstallLocation
    ${If} $1 != ""
    ${AndIf} ${FileExists} "$1\uninstall.exe"
        DetailPrint "Removing the earlier version"
        ExecWait '"$1\uninstall.exe" /S _?=$1' $0
        ${If} $0 != 0
            Abort "The earlier version could not be removed."
        ${EndIf}
        Delete "$1\uninstall.exe"
        RMDir "$1"
    ${EndIf}

    ; The uninstaller comes first, so that an install that fails halfway can be removed.
    SetOutPath "$INSTDIR"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${ICON}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1

    DetailPrint "Copying the files"
    SetDetailsPrint none
    File /r "${PAYLOAD}/*"
    SetDetailsPrint both

    ; This is the shortcut's working folder, where the first file dialog opens.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "${SHORTCUT}" "${PROGRAM}" "${ARGUMENTS}" "${ICON}" 0 SW_SHOWNORMAL "" "${SUMMARY}"

    WriteRegStr HKCU "${CLASSES}\.nnp" "" "${FILE_TYPE}"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "${NAME} run"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${ICON}"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open" FriendlyAppName "${NAME}"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${PROGRAM}" ${ARGUMENTS} "%1"'
    !insertmacro AnnounceFileTypes
SectionEnd

Section Uninstall
    !insertmacro WaitUntilClosed
    ; File by file, so that anything that the user saved among them stays.
    DetailPrint "Removing the files"
    SetDetailsPrint none
    !include /CHARSET=UTF8 "${REMOVALS}"
    SetDetailsPrint both
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "${SHORTCUT}"

    ; Another program may have taken the ending since.
    ReadRegStr $0 HKCU "${CLASSES}\.nnp" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegValue HKCU "${CLASSES}\.nnp" ""
        DeleteRegKey /ifempty HKCU "${CLASSES}\.nnp"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    DeleteRegKey HKCU "${LISTING}"
    !insertmacro AnnounceFileTypes
SectionEnd
