<?xml version="1.0" encoding="utf-8"?>
{{- define "x64"}}processorArchitecture="amd64" publicKeyToken="31bf3856ad364e35" language="neutral" versionScope="nonSxS"{{end}}
{{- define "locales"}}
      <InputLocale>0409:00000409</InputLocale>
      <SystemLocale>{{xml .Language}}</SystemLocale>
      <UILanguage>{{xml .Language}}</UILanguage>
      <UserLocale>{{xml .Language}}</UserLocale>
{{- end}}
{{- define "password"}}<Password><Value>{{xml .Password}}</Value><PlainText>true</PlainText></Password>{{end}}
<unattend xmlns="urn:schemas-microsoft-com:unattend" xmlns:wcm="http://schemas.microsoft.com/WMIConfig/2002/State">
  <settings pass="windowsPE">
    <component name="Microsoft-Windows-International-Core-WinPE" {{template "x64"}}>
      <SetupUILanguage><UILanguage>{{xml .Language}}</UILanguage></SetupUILanguage>
      {{- template "locales" .}}
    </component>
    <component name="Microsoft-Windows-Setup" {{template "x64"}}>
      <DiskConfiguration>
        <Disk wcm:action="add">
          <DiskID>0</DiskID>
          <WillWipeDisk>true</WillWipeDisk>
          <CreatePartitions>
            <CreatePartition wcm:action="add"><Order>1</Order><Type>EFI</Type><Size>300</Size></CreatePartition>
            <CreatePartition wcm:action="add"><Order>2</Order><Type>MSR</Type><Size>16</Size></CreatePartition>
            <CreatePartition wcm:action="add"><Order>3</Order><Type>Primary</Type><Extend>true</Extend></CreatePartition>
          </CreatePartitions>
          <ModifyPartitions>
            <ModifyPartition wcm:action="add"><Order>1</Order><PartitionID>1</PartitionID><Format>FAT32</Format></ModifyPartition>
            <ModifyPartition wcm:action="add"><Order>2</Order><PartitionID>3</PartitionID><Format>NTFS</Format><Letter>C</Letter></ModifyPartition>
          </ModifyPartitions>
        </Disk>
      </DiskConfiguration>
      <ImageInstall>
        <OSImage>
          {{- if .Edition}}
          <InstallFrom><MetaData wcm:action="add"><Key>{{.Selector}}</Key><Value>{{xml .Edition}}</Value></MetaData></InstallFrom>
          {{- end}}
          <InstallTo><DiskID>0</DiskID><PartitionID>3</PartitionID></InstallTo>
        </OSImage>
      </ImageInstall>
      <UserData>
        <AcceptEula>true</AcceptEula>
        {{- if not .Evaluation}}
        <ProductKey><Key>{{.Key}}</Key><WillShowUI>OnError</WillShowUI></ProductKey>
        {{- end}}
      </UserData>
    </component>
  </settings>
  <settings pass="oobeSystem">
    <component name="Microsoft-Windows-International-Core" {{template "x64"}}>
      {{- template "locales" .}}
    </component>
    <!-- Every guest gets a new TPM, which could not unlock an encrypted disk. -->
    <component name="Microsoft-Windows-SecureStartup-FilterDriver" {{template "x64"}}>
      <PreventDeviceEncryption>true</PreventDeviceEncryption>
    </component>
    <component name="Microsoft-Windows-Shell-Setup" {{template "x64"}}>
      <TimeZone>UTC</TimeZone>
      <OOBE>
        <HideEULAPage>true</HideEULAPage>
        <HideLocalAccountScreen>true</HideLocalAccountScreen>
        <HideOnlineAccountScreens>true</HideOnlineAccountScreens>
        <HideWirelessSetupInOOBE>true</HideWirelessSetupInOOBE>
        <ProtectYourPC>3</ProtectYourPC>
      </OOBE>
      <UserAccounts>
        {{- if eq .Family "SSS"}}
        <AdministratorPassword><Value>{{xml .Password}}</Value><PlainText>true</PlainText></AdministratorPassword>
        {{- end}}
        <LocalAccounts>
          <LocalAccount wcm:action="add">
            <Name>{{.User}}</Name>
            <Group>Administrators</Group>
            {{template "password" .}}
          </LocalAccount>
        </LocalAccounts>
      </UserAccounts>
      <AutoLogon>
        <Enabled>true</Enabled>
        <LogonCount>9999</LogonCount>
        <Username>{{.User}}</Username>
        {{template "password" .}}
      </AutoLogon>
      <FirstLogonCommands>
        <SynchronousCommand wcm:action="add">
          <Order>1</Order>
          <CommandLine>cmd.exe /c for %d in (D E F G) do if exist %d:\orch-setup.ps1 powershell.exe -NoProfile -ExecutionPolicy Bypass -File %d:\orch-setup.ps1</CommandLine>
        </SynchronousCommand>
      </FirstLogonCommands>
    </component>
  </settings>
</unattend>
