// Package images holds the recipes of orch's container images. Each folder is one: a Dockerfile
// that starts FROM $BASE, and the files that it copies. A first line "# parent: NAME" makes BASE
// the image of another folder; without one it is Debian.
package images

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// What every image provides.
const (
	UID  = 1000    // of the user that desktops run as, and of that user's group
	Root = "/orch" // an empty folder of that user's
)

//go:embed */*
var folders embed.FS

// Image is a recipe.
type Image struct {
	Name   string
	Parent *Image // nil for Debian
	// Trusting is set when the build wants the host's certificate authorities, as the file Authorities.
	Trusting bool
	files    map[string][]byte
}

// Named is the recipe in the folder of that name.
func Named(name string) (*Image, error) {
	image := &Image{Name: name, files: map[string][]byte{}}
	err := fs.WalkDir(folders, name, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			image.files[strings.TrimPrefix(file, name+"/")], err = folders.ReadFile(file)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("image %s: %w", name, err)
	}
	image.Trusting = bytes.Contains(image.files["Dockerfile"], []byte(Authorities))
	first, _, _ := strings.Cut(string(image.files["Dockerfile"]), "\n")
	if parent, ok := strings.CutPrefix(first, "# parent:"); ok {
		image.Parent, err = Named(strings.TrimSpace(parent))
	}
	return image, err
}

// Tag names the image by its recipe and those of its ancestors.
func (i *Image) Tag() string {
	h := sha256.New()
	if i.Parent != nil {
		h.Write([]byte(i.Parent.Tag()))
	}
	for _, name := range slices.Sorted(maps.Keys(i.files)) {
		_, _ = fmt.Fprintf(h, "%q %x\n", name, sha256.Sum256(i.files[name]))
	}
	return fmt.Sprintf("orch-%s:%x", i.Name, h.Sum(nil)[:6])
}

// Context is the build context, as a tar archive. Scripts (*.sh) are executable.
func (i *Image) Context(authorities []byte) ([]byte, error) {
	files := maps.Clone(i.files)
	if i.Trusting {
		files[Authorities] = authorities
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}
		if path.Ext(name) == ".sh" {
			header.Mode = 0o755
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
