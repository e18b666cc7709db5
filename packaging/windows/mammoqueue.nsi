; The Windows installer, for NSIS 3. packaging/build_windows.py builds it, and defines VERSION, ROOT and OUTPUT.
; It installs for one user, with no administrator rights. The records are in another folder, which neither an upgrade
; nor the uninstaller touches. With /S it asks nothing, and a refusal gives exit code 2.

Target amd64-unicode
Name "MammoQueue"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\MammoQueue"
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
SetCompressor /SOLID lzma
SetCompressorDictSize 32
BrandingText "MammoQueue ${VERSION}"

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define APPS_ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\MammoQueue"
!define WINDOWS_10_1809 17763
!define WINDOWS_10_2004 19041
!define PF_SSE4_2_INSTRUCTIONS_AVAILABLE 38
; 0xC000001D, as a program's exit code.
!define ILLEGAL_INSTRUCTION -1073741795

!define MUI_ICON "${ROOT}/build/mammoqueue.ico"
!define MUI_UNICON "${ROOT}/build/mammoqueue.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\mammoqueue-desktop.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(RecordsStay)"
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

; Windows' own language chooses among these. The Portuguese and Thai below are model-translated.
!insertmacro MUI_LANGUAGE "English"
!insertmacro MUI_LANGUAGE "PortugueseBR"
!insertmacro MUI_LANGUAGE "Thai"

LangString OldWindows ${LANG_ENGLISH} "MammoQueue needs Windows 10 (version 1809 or later) or Windows 11. Nothing was installed."
LangString OldWindows ${LANG_PORTUGUESEBR} "O MammoQueue precisa do Windows 10 (versão 1809 ou posterior) ou do Windows 11. Nada foi instalado."
LangString OldWindows ${LANG_THAI} "MammoQueue ต้องใช้ Windows 10 (รุ่น 1809 ขึ้นไป) หรือ Windows 11 จึงยังไม่ได้ติดตั้ง"
LangString OldProcessor ${LANG_ENGLISH} "This PC's processor is too old for MammoQueue, so nothing was installed. It needs SSE4.2 and POPCNT: an Intel Core i3, i5 or i7, or most other processors made since 2013."
LangString OldProcessor ${LANG_PORTUGUESEBR} "O processador deste computador é antigo demais para o MammoQueue, e nada foi instalado. É preciso ter SSE4.2 e POPCNT: um Intel Core i3, i5 ou i7, ou a maioria dos outros processadores feitos desde 2013."
LangString OldProcessor ${LANG_THAI} "ซีพียูของเครื่องนี้เก่าเกินไปสำหรับ MammoQueue จึงยังไม่ได้ติดตั้ง ต้องมี SSE4.2 และ POPCNT เช่น Intel Core i3, i5, i7 หรือซีพียูอื่นส่วนใหญ่ที่ผลิตตั้งแต่ปี 2556"
LangString DoesNotStart ${LANG_ENGLISH} "MammoQueue does not start on this PC, so nothing was installed. Check that the disk has room, and that no antivirus program blocked it."
LangString DoesNotStart ${LANG_PORTUGUESEBR} "O MammoQueue não inicia neste computador, e nada foi instalado. Veja se há espaço no disco e se nenhum antivírus o bloqueou."
LangString DoesNotStart ${LANG_THAI} "MammoQueue เปิดบนเครื่องนี้ไม่ได้ จึงยังไม่ได้ติดตั้ง โปรดตรวจว่าดิสก์มีที่ว่าง และโปรแกรมป้องกันไวรัสไม่ได้ปิดกั้น"
LangString IsOpen ${LANG_ENGLISH} "MammoQueue is open. Close it, then try again."
LangString IsOpen ${LANG_PORTUGUESEBR} "O MammoQueue está aberto. Feche-o e tente de novo."
LangString IsOpen ${LANG_THAI} "MammoQueue ยังเปิดอยู่ โปรดปิดโปรแกรม แล้วลองอีกครั้ง"
LangString RecordsStay ${LANG_ENGLISH} "This removes the program. The clinic's records and backups stay on this PC."
LangString RecordsStay ${LANG_PORTUGUESEBR} "Isto remove o programa. Os registros e os backups da clínica continuam neste computador."
LangString RecordsStay ${LANG_THAI} "จะลบเฉพาะโปรแกรม ระเบียนและข้อมูลสำรองของคลินิกยังอยู่ในเครื่องนี้"

!macro Refuse MESSAGE
    MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
    SetErrorLevel 2
    Quit
!macroend

; Windows lets nobody write to a program that is running.
!macro RefuseIfOpen PROGRAM
    ${If} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a
        ${If} ${Errors}
            !insertmacro Refuse "$(IsOpen)"
        ${EndIf}
        FileClose $0
    ${EndIf}
!macroend

; Each part by name, so that a backup which someone saved in this folder is never deleted.
!macro RemoveProgram
    RMDir /r "$INSTDIR\_internal"
    RMDir /r "$INSTDIR\licences"
    Delete "$INSTDIR\mammoqueue.exe"
    Delete "$INSTDIR\mammoqueue-desktop.exe"
    Delete "$INSTDIR\INSTALL.txt"
!macroend

; An antivirus program may hold a new file for a moment, and then it can be copied though not moved.
!macro PutInPlace PART
    ClearErrors
    Rename "$INSTDIR\.new\${PART}" "$INSTDIR\${PART}"
    ${If} ${Errors}
        ClearErrors
        CopyFiles /SILENT "$INSTDIR\.new\${PART}" "$INSTDIR"
    ${EndIf}
    ${If} ${Errors}
        !insertmacro Refuse "$(DoesNotStart)"
    ${EndIf}
!macroend

Section
    ${IfNot} ${AtLeastBuild} ${WINDOWS_10_1809}
        !insertmacro Refuse "$(OldWindows)"
    ${EndIf}
    !insertmacro RefuseIfOpen "mammoqueue-desktop.exe"
    !insertmacro RefuseIfOpen "mammoqueue.exe"

    ; The old version stays until the new one is whole on this disk and has been seen to work.
    RMDir /r "$INSTDIR\.new"
    SetOutPath "$INSTDIR\.new"
    File /r "${ROOT}/dist/MammoQueue/*"
    SetOutPath "$INSTDIR"
    nsExec::ExecToLog '"$INSTDIR\.new\mammoqueue.exe" --self-check'
    Pop $1
    ${If} $1 != "0"
        RMDir /r "$INSTDIR\.new"
        ${If} $1 == "${ILLEGAL_INSTRUCTION}"
            !insertmacro Refuse "$(OldProcessor)"
        ${EndIf}
        ; Qt or numpy may notice the processor first, and stop with another code. An older Windows cannot be asked.
        System::Call 'kernel32::IsProcessorFeaturePresent(i ${PF_SSE4_2_INSTRUCTIONS_AVAILABLE}) i .r2'
        ${If} $2 == 0
        ${AndIf} ${AtLeastBuild} ${WINDOWS_10_2004}
            !insertmacro Refuse "$(OldProcessor)"
        ${EndIf}
        !insertmacro Refuse "$(DoesNotStart)"
    ${EndIf}

    !insertmacro RemoveProgram
    !insertmacro PutInPlace "_internal"
    !insertmacro PutInPlace "licences"
    !insertmacro PutInPlace "mammoqueue.exe"
    !insertmacro PutInPlace "mammoqueue-desktop.exe"
    !insertmacro PutInPlace "INSTALL.txt"
    RMDir /r "$INSTDIR\.new"

    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\MammoQueue.lnk" "$INSTDIR\mammoqueue-desktop.exe"
    CreateShortcut "$DESKTOP\MammoQueue.lnk" "$INSTDIR\mammoqueue-desktop.exe"
    WriteRegStr HKCU "${APPS_ENTRY}" "DisplayName" "MammoQueue"
    WriteRegStr HKCU "${APPS_ENTRY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${APPS_ENTRY}" "DisplayIcon" "$INSTDIR\mammoqueue-desktop.exe"
    WriteRegStr HKCU "${APPS_ENTRY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${APPS_ENTRY}" "NoModify" 1
    WriteRegDWORD HKCU "${APPS_ENTRY}" "NoRepair" 1
SectionEnd

Section "Uninstall"
    !insertmacro RefuseIfOpen "mammoqueue-desktop.exe"
    !insertmacro RefuseIfOpen "mammoqueue.exe"
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\MammoQueue.lnk"
    Delete "$DESKTOP\MammoQueue.lnk"
    DeleteRegKey HKCU "${APPS_ENTRY}"
SectionEnd
